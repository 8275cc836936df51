"""From a recipe's tables to histories."""
