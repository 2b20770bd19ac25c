"""Intervals, comparisons and agreement, on plain arrays. Import the module that you need."""
