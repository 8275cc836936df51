"""Explore: a canvas on which a network is drawn piece by piece, and the panel beside it."""
