"""Judges who are recruited online: consent, a crowd's link, payment and erasure."""
