-- One row. A vacuum rewrites all the state, which takes a third of a night, so it waits until half is dead.
with live as (
    select
        (select count(*) from tallies)
        + (select count(*) from fact_intervals)
        + (select count(*) from current_facts) as live_rows
)

select sum(tables.estimated_size) >= 2 * any_value(live.live_rows) as is_due
from duckdb_tables() as tables, live
where tables.table_name in ('tallies', 'fact_intervals', 'current_facts') and not tables.temporary
