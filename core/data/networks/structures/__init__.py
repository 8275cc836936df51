"""Meta-paths and meta-graphs: their language, their sentences, and building them."""
