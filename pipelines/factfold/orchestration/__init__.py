"""Dagster's assets, checks, jobs and schedules."""
