"""HAEGNN's formulas on one node."""
