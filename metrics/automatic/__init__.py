"""Automatic scores. `metrics` exports what users call; `scores/` has a module for each score."""
