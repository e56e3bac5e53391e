-- One row for each record that is no part of a conversation. Of those with one id, the earliest wins, then the
-- smallest content.
-- skip if empty: repeated_keys
-- then: from round_events where message_key is null
select round_events.*
from round_events
anti join repeated_keys on round_events.event_key = repeated_keys.event_key
where message_key is null

union all

select round_events.*
from round_events
semi join repeated_keys on round_events.event_key = repeated_keys.event_key
where message_key is null
qualify event_id is null or row_number() over (
    partition by source, tenant, subject, event_id
    order by
        occurred_at, event_id, place, episode, fields_json(fields),
        predicate, object, op, confidence, entity, until, text
) = 1
