"""The list of what is new to a user, the list of what is due again, and every list's chances."""
