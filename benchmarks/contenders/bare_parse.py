"""The floor: DuckDB parses the five fields and keeps nothing. Arguments: LOGS."""

import sys

import duckdb

QUERY = """
    select count(event_id), count(user_id), count(timestamp), count(input_data.format), count(input_data.language)
    from read_json(?, format = 'newline_delimited', columns = {
        event_id: 'varchar', user_id: 'varchar', timestamp: 'timestamp',
        input_data: 'struct(format varchar, language varchar)'
    })
"""

duckdb.execute(QUERY, [f"{sys.argv[1]}/*.jsonl"]).fetchall()
