"""Files to tables of text, times and numbers, and guesses at what the columns mean."""
