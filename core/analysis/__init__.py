"""Projections, nearest neighbours and intervals."""
