"""Explains, audits and measures the table, and proposes a configuration."""
