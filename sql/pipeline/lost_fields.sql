-- One row for each field that a source's newest records lack, although earlier ones had it. A null `path`
-- stands for the subject.
with counts as (
    select
        files.source,
        reads.run_id,
        unnest(reads.coverage, recursive := true)  -- noqa: AL03
    from reads
    inner join files using (file_id)
    where reads.kept_below is distinct from 0
),

runs as (
    select
        source,
        path,
        run_id,
        sum(records)::bigint as records,
        sum(filled)::bigint as filled,
        run_id = max(run_id) over (partition by source, path) as is_last,
        max(case when sum(filled) > 0 then run_id end) over (partition by source, path) as last_filled_run_id
    from counts
    where records > 0
    group by source, path, run_id
),

-- Small runs that lack the field add up.
newest as (
    select
        source,
        path,
        sum(records)::bigint as records,
        sum(filled)::bigint as filled
    from runs
    where is_last or run_id > last_filled_run_id
    group by source, path
),

-- Runs that had lost the field already do not make its absence usual.
usual as (
    select
        source,
        path,
        sum(filled) / sum(records) as usual_share
    from runs
    where not is_last and filled > 0
    group by source, path
)

select
    newest.source,
    newest.path,
    newest.records,
    newest.filled,
    usual.usual_share
from newest
inner join usual on newest.source = usual.source and newest.path is not distinct from usual.path
where
    newest.filled < if(newest.path is null, 0.5, 0.25) * usual.usual_share * newest.records
    -- A few records prove nothing of a field that only some have.
    and usual.usual_share * newest.records >= if(usual.usual_share >= 0.9, 2.5, 20)
order by newest.source, newest.path
