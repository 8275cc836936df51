"""A network's recipe as tables, keys and links, and the changes that pointing at them makes."""
