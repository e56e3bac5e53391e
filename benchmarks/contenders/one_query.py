"""A vote in one DuckDB query, with no ledger, history, rejects or check for repeats. Arguments: LOGS OUT."""

import sys

import duckdb

QUERY = """
    with events as (
        select "user" as subject, time, input_data.format as export_format, input_data.channel
        from read_json(?, format = 'newline_delimited', columns = {
            "user": 'varchar', time: 'timestamp', input_data: 'struct(format varchar, channel varchar)'
        })
    )
    select
        subject, predicate, object, count(*) as evidence_count,
        sum(count(*)) over (partition by subject, predicate) as total_count, max(time) as last_supported_at
    from events unpivot (object for predicate in (export_format, channel))
    group by subject, predicate, object
    qualify evidence_count >= 3 and evidence_count * 10 >= total_count * 7
"""

duckdb.sql(QUERY, params=[f"{sys.argv[1]}/*.jsonl"]).write_csv(sys.argv[2])
