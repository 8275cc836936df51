"""What follows from the keys between a network's tables."""
