"""Each model's formulas, worked step by step on one example. `assets/steps.js` draws them."""
