-- One row for each event. Where a rule counts records, one without an id repeats another only if all of it is the
-- same. Other rules take equal observations for one, and need not look.
-- skip if empty: rules where vote in ('majority', 'count', 'sum')
-- then: from unrepeated_events
select *
from unrepeated_events
where coalesce(message_key, event_id) is not null

union all

select *
from unrepeated_events
where coalesce(message_key, event_id) is null
qualify
    not exists (
        select 1 from rules
        where rules.vote in ('majority', 'count', 'sum')
    )
    or row_number() over (partition by kind, source, event_key, record_key order by read_id, line) = 1
