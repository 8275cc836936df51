"""Going through the whole catalogue: the targets' ranks, and each user's best items."""
