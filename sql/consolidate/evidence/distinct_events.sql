-- One row for each event. Of records with one id, the earliest wins, then the smallest content.
select round_events.*
from round_events
anti join repeated_keys on round_events.event_key = repeated_keys.event_key

union all

select round_events.*
from round_events
semi join repeated_keys on round_events.event_key = repeated_keys.event_key
qualify coalesce(message_key, event_id) is null or row_number() over (
    partition by source, tenant, subject, coalesce(message_key, event_id)
    order by
        occurred_at, event_id, place, episode, fields_json(fields),
        predicate, object, op, confidence, entity, until, text
) = 1
