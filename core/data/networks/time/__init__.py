"""Training on the past and testing on the future."""
