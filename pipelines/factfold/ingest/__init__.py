"""Log files to stored events."""
