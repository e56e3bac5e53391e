-- One row for each subject who has messages, with a number that changes whenever those may have.
-- variables: rules
with evidence as (
    select
        tenant,
        subject,
        -- A stored event never changes: a line that is read again gets a new `read_id`.
        hash(read_id, line, place) as digest,
        kind in ('user', 'assistant') as is_message
    from digested_events
    union all
    select
        tenant,
        subject,
        hash(message_key, extractor, predicate, object, op, entity, introduces) as digest,
        false as is_message
    from digested_claims
    union all
    -- A message can be quoted once an extractor has read it.
    select
        tenant,
        subject,
        hash(conversation) as digest,
        false as is_message
    from extractions
    union all
    select
        tenant,
        subject,
        hash(message_key) as digest,
        false as is_message
    from unpublished_messages
)

select
    tenant,
    subject,
    hash($rules, sum(digest)::varchar) as digest
from evidence
group by tenant, subject
having bool_or(is_message)
