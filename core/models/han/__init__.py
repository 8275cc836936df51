"""HAN: attention within each structure, and then among the structures."""
