-- One row for each message of some subjects that still has its text.
-- variables: subjects, tenant
select
    events.subject,
    events.kind,
    events.text,
    min(events.occurred_at) as occurred_at
from events
where events.tenant = $tenant and events.subject in (select unnest($subjects::varchar[])) and events.text is not null
group by events.subject, events.message_key, events.kind, events.text
order by events.subject asc, min(events.occurred_at) asc, min(events.place) asc
