"""The recipe: one TOML file that says everything about a run."""
