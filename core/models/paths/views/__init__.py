"""The views of Paths."""
