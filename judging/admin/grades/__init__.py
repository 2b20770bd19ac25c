"""The pages for making relevance grades."""
