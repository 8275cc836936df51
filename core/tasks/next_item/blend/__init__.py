"""A model's scores plus counted signals, weighted on validation."""
