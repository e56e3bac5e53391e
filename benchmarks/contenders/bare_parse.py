"""The floor: DuckDB parses the five fields and keeps nothing. Arguments: LOGS."""

import sys

import duckdb

QUERY = """
    select count(id), count("user"), count(time), count(input_data.format), count(input_data.channel)
    from read_json(?, format = 'newline_delimited', columns = {
        id: 'varchar', "user": 'varchar', time: 'timestamp',
        input_data: 'struct(format varchar, channel varchar)'
    })
"""

duckdb.execute(QUERY, [f"{sys.argv[1]}/*.jsonl"]).fetchall()
