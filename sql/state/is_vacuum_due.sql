-- A vacuum rewrites all the state, which takes a third of a night. It waits until half of the rows are dead.
with live as (
    select
        (select count(*) from tallies) + (select count(*) from intervals) + (select count(*) from standings)
            as live_rows
)

select sum(tables.estimated_size) >= 2 * any_value(live.live_rows) as is_due
from duckdb_tables() as tables, live
where tables.table_name in ('tallies', 'intervals', 'standings') and not tables.temporary
