"""Making a talk, and playing it."""
