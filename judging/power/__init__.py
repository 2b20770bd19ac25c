"""What a planned study could detect. It needs no database."""
