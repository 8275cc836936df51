"""SQLite files, which are only ever read."""
