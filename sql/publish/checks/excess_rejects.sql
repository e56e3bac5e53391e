-- One row for each run that rejected too many of its records, unless someone has repaired or accepted them.
-- variables: max_reject_rate, min_rejects, unjudged_sources
with rejected_reads as (
    select
        read_id,
        count(*) as rejected
    from rejected_lines
    group by read_id
),

unchecked as (
    select
        reads.*,
        files.path,
        coalesce(rejected_reads.rejected, 0) as rejected
    from reads
    inner join files using (file_id)
    semi join sources on files.source = sources.source
    left join rejected_reads on reads.read_id = rejected_reads.read_id
    where not reads.is_checked and not list_contains($unjudged_sources, files.source)
)

select
    sum(rejected)::bigint as rejected,
    sum(greatest(records, rejected))::bigint as records,
    arg_max(path, rejected) as worst_file
from unchecked
group by run_id
having
    sum(unchecked.rejected) >= $min_rejects
    and sum(unchecked.rejected) > $max_reject_rate::decimal(10, 9) * sum(greatest(records, unchecked.rejected))
order by run_id
