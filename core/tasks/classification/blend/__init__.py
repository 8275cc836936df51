"""A model's class scores plus those of the simple methods, weighted on validation."""
