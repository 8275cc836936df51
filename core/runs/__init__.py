"""A run's folder: creating, training, reading and exporting it."""
