"""From the shards to a checked, published version."""
