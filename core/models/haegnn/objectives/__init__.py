"""What HAEGNN learns, and how that is tested."""
