"""A task: from their first items, tell which users will have a long history."""
