"""Text whose cells are parted by a delimiter."""
