-- One row for each message, with each subject's conversations in the order in which they began.
select
    tenant,
    subject,
    id,
    episode,
    time,
    role,
    text,
    is_quotable,
    fact_ids,
    timezone
from publishable_messages
order by tenant, subject, min(time) over (partition by tenant, subject, episode), episode, time, place, id
