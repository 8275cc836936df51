"""Walking a network from single nodes: their links, what they reach, and how two are connected."""
