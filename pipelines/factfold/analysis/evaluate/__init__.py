"""Backtests, tuning and the report."""
