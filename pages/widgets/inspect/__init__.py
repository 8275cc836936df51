"""The parts of the screens that look into a trained run."""
