"""Drawing a view on a screen."""
