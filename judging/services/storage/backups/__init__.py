"""A copy of everything in one file, which fits either database and every later version."""
