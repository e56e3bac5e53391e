-- How much a shard holds of each of some subjects.
select
    events.subject,
    count(*) as events,
    count(events.text) as messages,
    max(events.occurred_at) as newest_at
from events
where events.tenant = $tenant and events.subject in (select unnest($subjects::varchar[]))
group by events.subject
