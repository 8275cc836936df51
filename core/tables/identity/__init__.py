"""Whether two ids, or two rows, stand for the same thing."""
