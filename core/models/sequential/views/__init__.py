"""The views that every model of sequences has."""
