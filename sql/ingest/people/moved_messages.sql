-- One row for each message of `moved_events`. Where two ids of a person have it, one's claims and replies will do.
select
    tenant,
    subject,
    message_key,
    shard,
    min(old_subject) as old_subject
from moved_events
where message_key is not null
group by tenant, subject, message_key, shard
