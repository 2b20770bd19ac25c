"""The protocols that come with Hantei."""
