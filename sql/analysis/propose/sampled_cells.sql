-- One row for each value that one of `sampled_records` has in a field that might vote, with whose it is and when.
-- variables: null_values, paths
-- materialized
with cells as (
    select
        record_no,
        subject,
        occurred_at,
        coalesce(episode, '#' || record_no) as episode,
        unnest($paths::varchar[]) as path,
        lower(unnest(cells)) as value
    from sampled_records
)

select *
from cells
where present(value, $null_values) is not null
