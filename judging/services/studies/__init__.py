"""A study from its draft to its close, and its judges."""
