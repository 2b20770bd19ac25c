"""The pages for practice and hidden checks."""
