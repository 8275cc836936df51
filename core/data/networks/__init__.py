"""From a recipe's tables to a network with labels."""
