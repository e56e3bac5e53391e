"""Runs sql/ on one shard: votes, history and decay."""
