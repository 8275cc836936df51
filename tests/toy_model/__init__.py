"""A third model, added the way docs/architecture.md says."""
