"""Drawing a view on a screen, or as a slide."""
