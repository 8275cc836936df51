"""How a model answers one example: as a story, and by formulas. `assets/steps` draws both."""
