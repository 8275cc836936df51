"""Telling the classes of a network's nodes."""
