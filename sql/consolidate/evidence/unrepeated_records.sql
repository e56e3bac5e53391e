-- One row for each record that is no part of a conversation. Of those with one id, a change feed's latest version
-- wins, and of its updates the newest. Then the earliest wins, and then the smallest content.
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
    order by  -- noqa: AM03
        revision desc nulls last, if(ends_with(revision, ' u'), -epoch_us(occurred_at), 0),
        occurred_at, event_id, place, episode, fields_json(fields),
        predicate, object, op, confidence, entity, until, text
) = 1
