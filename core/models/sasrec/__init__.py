"""SASRec: the model, its training, its scorer and its explanations."""
