"""How time may grow: DuckDB reads the events and sorts them by subject and time. Arguments: LOGS."""

import sys

import duckdb

QUERY = """
    from read_json(?, format = 'newline_delimited', columns = {
        id: 'varchar', "user": 'varchar', time: 'timestamp', input_data: 'struct(format varchar, channel varchar)'
    })
    order by "user", time, id
"""

duckdb.execute("set enable_progress_bar = false")
for _ in duckdb.sql(QUERY, params=[f"{sys.argv[1]}/*.jsonl"]).to_arrow_reader():
    pass
