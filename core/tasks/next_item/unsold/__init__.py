"""Items that no model was trained on: who would want them, by what they are like."""
