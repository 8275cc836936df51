"""Heterogeneous networks, their structures, and HAEGNN."""
