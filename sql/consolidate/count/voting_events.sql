-- One row for each event that may show a value. `consolidate.numbering` puts them in order, once for all predicates.
select
    subjects.subject_no,
    events.occurred_at,
    events.event_id,
    events.event_id is not null as has_id,
    case when events.event_id is not null or events.episode is not null then events.place end as place,
    events.episode,
    events.episode_key,
    events.kind = 'call' as is_call,
    field_sets.set_no
from distinct_events as events
inner join subjects on events.tenant = subjects.tenant and events.subject = subjects.subject
inner join field_sets on events.fields = field_sets.fields
where events.kind in ('event', 'call')
