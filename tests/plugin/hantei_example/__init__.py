"""A plug-in for Hantei, with one protocol and one score."""
