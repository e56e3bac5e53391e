-- One row for each of `incoming_llm_verdicts` both of whose sides an erasure has left.
with later as (
    select
        tenant,
        subject,
        message_key,
        later_key_of(entity, predicate, object, op) as later_key
    from claims
),

earlier as (
    select
        tenant,
        subject,
        earlier_key_of(events.occurred_at, claims.entity, claims.predicate, claims.object) as earlier_key
    from claims
    inner join events using (tenant, subject, message_key)
    union all
    select
        tenant,
        subject,
        earlier_key_of(occurred_at, entity, predicate, object) as earlier_key
    from events
    where kind = 'statement'
)

select verdicts.*
from incoming_llm_verdicts as verdicts
semi join later using (tenant, subject, message_key, later_key)
semi join earlier using (tenant, subject, earlier_key)
