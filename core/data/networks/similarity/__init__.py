"""What a structure makes of a network: counts, similarities, neighbours and instances."""
