"""HAEGNN's views."""
