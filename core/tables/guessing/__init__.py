"""What columns mean, and the recipe that follows from that."""
