-- The time that each read's rows span, so that a backfill can find the files of its days.
select
    read_id,
    min(occurred_at) as first_at,
    max(occurred_at) as last_at
from batch
group by read_id
