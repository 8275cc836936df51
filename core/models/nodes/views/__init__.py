"""The screens of these models."""
