"""Judges who were recruited online. What identifies them stays apart from their answers."""
