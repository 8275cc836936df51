"""Sentence encoders: finding, fetching and checking one, and keeping what it has encoded."""
