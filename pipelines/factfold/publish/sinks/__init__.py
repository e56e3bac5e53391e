"""Copies of the fact table in other databases, each kept equal to the newest version."""
