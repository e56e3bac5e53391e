"""Looks at logs and proposes a configuration for them."""
