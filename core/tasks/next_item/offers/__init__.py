"""The lists of what to offer each user: their filters, their columns and their view."""
