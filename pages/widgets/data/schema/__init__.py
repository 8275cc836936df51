"""The schema of a network on Data: its picture, and the panel in which it is corrected."""
