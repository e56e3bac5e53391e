-- One row for each UTC day that has events. A repeated event counts once, on the day of its earliest copy.
with event_times as (
    select min(occurred_at) as occurred_at
    from events
    group by event_key
)

select
    occurred_at::date as day,
    count(*) as events
from event_times
group by all
