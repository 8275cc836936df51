"""What an event means: its kind, whether it counts, and what it was worth."""
