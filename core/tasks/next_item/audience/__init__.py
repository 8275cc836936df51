"""Whom to tell about an item. It stands on counts alone, so any run can fit and test it anew."""
