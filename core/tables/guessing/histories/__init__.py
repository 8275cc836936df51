"""The guess for histories."""
