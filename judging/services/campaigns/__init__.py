"""A stored campaign and its texts."""
