"""The pages for automatic scores."""
