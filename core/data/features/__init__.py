"""Columns to numbers, for either kind of data."""
