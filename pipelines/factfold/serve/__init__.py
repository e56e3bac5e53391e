"""What agents read. Knows published files only."""
