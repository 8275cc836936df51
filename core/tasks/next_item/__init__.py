"""Guessing the next item of a history."""
