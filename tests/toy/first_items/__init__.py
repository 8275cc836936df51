"""A model: logistic regression on a history's first items."""
