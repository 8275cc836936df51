"""What all models of sequences share. A model adds its network and its settings."""
