"""Reading later files in step with the data that they continue."""
