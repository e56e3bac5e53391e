-- One row for each event. Of records with one id, the earliest wins, then the smallest content.
with opened_events as not materialized (
    select * replace (opened_fields(fields, tenant, subject) as fields)
    from round_events
)

select opened_events.*
from opened_events
anti join repeated_keys on opened_events.event_key = repeated_keys.event_key

union all

select opened_events.*
from opened_events
semi join repeated_keys on opened_events.event_key = repeated_keys.event_key
qualify coalesce(opened_events.message_key, opened_events.event_id) is null or row_number() over (
    partition by
        opened_events.source,
        opened_events.tenant,
        opened_events.subject,
        coalesce(opened_events.message_key, opened_events.event_id)
    order by
        opened_events.occurred_at,
        opened_events.event_id,
        opened_events.place,
        opened_events.episode,
        opened_events.fields,
        opened_events.text_key
) = 1
