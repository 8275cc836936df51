"""Finding the links that a relation lacks."""
