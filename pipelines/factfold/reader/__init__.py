"""`FactStore`, and all that it needs to answer from published files alone."""
