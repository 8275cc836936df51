"""What nodes and classes are called."""
