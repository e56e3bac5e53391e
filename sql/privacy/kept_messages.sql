-- One row for each stored user's message that has one of `kept_keys`, and each extractor that reads it.
select
    events.tenant,
    events.subject,
    events.message_key,
    sources.extractor,
    arg_min_null(events.text, (events.occurred_at, events.event_id, events.place)) as text
from events
semi join kept_keys using (message_key)
inner join sources on events.source = sources.source
where events.kind = 'user' and sources.extractor != 'none'
group by all
