"""A task and a model that the product does not have, added as docs/architecture.md says."""
