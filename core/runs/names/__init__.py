"""Giving a stored run the names that its data set has now."""
