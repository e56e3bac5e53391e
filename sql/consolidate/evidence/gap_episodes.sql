-- One row for each time at which an event without an episode comes within its source's `episode_gap` of the one
-- before, with when that run of events began. A `stream` is a subject's events of one source and kind.
-- materialized
with steps as (
    select
        hash(events.kind, source, events.tenant, events.subject) as stream,
        events.occurred_at,
        lag(events.occurred_at) over (partition by stream order by events.occurred_at) as previous_at
    from distinct_records as events
    inner join sources using (source)
    where events.episode is null and sources.gap_microseconds is not null
    qualify epoch_us(events.occurred_at) - epoch_us(previous_at) between 1 and sources.gap_microseconds
),

starts as (
    select
        stream,
        occurred_at,
        nullif(previous_at, lag(occurred_at) over (partition by stream order by occurred_at)) as started_at
    from steps
)

select * replace (max(started_at) over (partition by stream order by occurred_at) as started_at)
from starts
