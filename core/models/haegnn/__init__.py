"""HAEGNN: the model, its training and its explanations."""
