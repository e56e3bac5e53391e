-- One row for each stored event of the chosen subject, in the clear.
select
    source,
    kind,
    event_id as id,
    episode,
    occurred_at as time,
    record_json(kind, fields, predicate, object, op, confidence, entity, until) as fields,
    text,
    read_id,
    line
from distinct_events
order by occurred_at asc, event_id asc, place asc, read_id asc, line asc, kind desc, object desc
