-- One row for each event, where a record without an id repeats another only if the whole of it is the same.
select *
from plain_distinct_events
where coalesce(message_key, event_id) is not null

union all

select *
from plain_distinct_events
where coalesce(message_key, event_id) is null
qualify row_number() over (partition by kind, source, event_key, record_key order by read_id, line) = 1
