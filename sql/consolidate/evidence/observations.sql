-- One row for each value that an event showed for a predicate, with where it came from.
select
    distinct_events.tenant,
    distinct_events.subject,
    readings.predicate,
    readings.entity,
    readings.value,
    readings.spelling,
    distinct_events.occurred_at,
    episode_id_of(
        distinct_events.episode, distinct_events.event_id, distinct_events.occurred_at
    ) as episode_id,
    distinct_events.episode,
    distinct_events.event_id,
    distinct_events.kind,
    distinct_events.source,
    distinct_events.read_id,
    distinct_events.line
from distinct_events
inner join field_sets on distinct_events.fields = field_sets.fields
inner join readings on field_sets.set_no = readings.set_no
where distinct_events.kind in ('event', 'call')
