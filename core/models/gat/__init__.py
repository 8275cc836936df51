"""GAT: graph attention over all structures at once."""
