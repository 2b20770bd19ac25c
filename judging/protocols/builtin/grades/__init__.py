"""The three studies that make relevance grades."""
