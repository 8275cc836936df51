"""Later files of histories: how they join the stored events, and what they change."""
