"""What goes with an item, follows it, or is like it."""
