"""Tables prepared as histories or as a network."""
