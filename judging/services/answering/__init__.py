"""A judge's request: which screen comes next, and saving an answer."""
