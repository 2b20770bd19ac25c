"""Searching a collection, choosing texts from what was found, and scoring a search."""
