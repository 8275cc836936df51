"""Numbers and times, as people write them."""
