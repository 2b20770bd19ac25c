"""The pages for searching a collection."""
