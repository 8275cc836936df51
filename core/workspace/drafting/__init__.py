"""Reading and changing a data set's draft recipe."""
