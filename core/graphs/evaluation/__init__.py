"""Metrics, baselines and held-out pairs, for any model of a network."""
