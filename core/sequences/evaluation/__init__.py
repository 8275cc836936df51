"""Splits, ranks and baselines, for any model of histories."""
