"""Judging structures before training, and finding good ones."""
