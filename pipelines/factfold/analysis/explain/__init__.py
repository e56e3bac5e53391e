"""Reads the evidence behind the table, between runs."""
