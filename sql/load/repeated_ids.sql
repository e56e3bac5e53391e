-- Of those keys, the ids that several rows still have once replaced rows are gone, and whether they differ.
select
    events.event_key,
    count(distinct row(events.occurred_at, events.episode, events.fields)) filter (
        where events.message_key is null
    ) > 1 as is_conflict
from events
semi join repeats using (event_key)
where coalesce(events.message_key, events.event_id) is not null
group by events.event_key
having count(*) > 1
