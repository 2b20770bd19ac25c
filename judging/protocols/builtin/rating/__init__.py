"""Ratings on a scale or a slider."""
