"""Runs and figures to one HTML file."""
