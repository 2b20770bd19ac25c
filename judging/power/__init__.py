"""What a planned study could detect, and simulated studies to check that by. No database."""
