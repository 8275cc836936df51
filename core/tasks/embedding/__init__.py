"""Placing nodes without labels so that neighbours lie close."""
