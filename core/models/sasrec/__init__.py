"""SASRec: its network, its settings, and the views of its attention and its formulas."""
