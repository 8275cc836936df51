"""Histories of events, and SASRec."""
