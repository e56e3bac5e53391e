-- One row for each stored row of the `compared_reads`, with what recognises it in an edited file.
select
    compared_reads.* replace (hash(compared_reads.path_key) as path_key),
    events.line,
    events.place,
    events.occurred_at,
    events.record_key,
    events.message_key,
    hash(if(events.message_key is null, null, events.kind), events.tenant, events.subject) as subject_key,
    case
        when events.event_id is not null
            then hash(if(events.message_key is null, null, events.kind), events.tenant, events.event_id)
    end as id_key
from events
inner join compared_reads using (read_id)
