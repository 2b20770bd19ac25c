"""The pages for a campaign and its texts."""
