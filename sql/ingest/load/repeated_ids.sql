-- One row for each of `repeats` that is an id, which several rows still have, and whether those differ other
-- than as a change feed's versions.
-- materialized
select
    events.event_key,
    count(distinct row(occurred_at, episode, fields, predicate, object, op, confidence, entity, until)) filter (
        where message_key is null
    ) > count(distinct coalesce(revision, '')) as is_conflict
from events
semi join repeats using (event_key)
where coalesce(message_key, event_id) is not null
group by events.event_key
having count(*) > 1
