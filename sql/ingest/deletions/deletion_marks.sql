-- One row for each record that a change feed has marked as deleted. One with only its key has the empty subject.
select
    source,
    tenant,
    subject,
    event_id,
    event_key,
    revision
from events
where kind = 'deleted'
