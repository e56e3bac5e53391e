"""The DuckDB warehouse and the versioned Parquet table."""
