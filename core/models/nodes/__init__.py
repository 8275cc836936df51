"""What the neural models of a network's nodes share. It is no model itself."""
