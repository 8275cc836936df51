"""FPMC: a taste, plus a Markov chain from the last item."""
