-- One row for each statement, message and voted value that a decision keeps out: an erasure, or a request in chat
-- as it was kept.
-- variables: secret
-- skip if empty: erasures where predicate is not null
-- skip if empty: chat_requests where not is_dismissed
-- then: no rows (tenant varchar, subject varchar, kind varchar, reason varchar, statement_key ubigint,
--   message_key varchar, predicate varchar, value varchar, context varchar, cutoff timestamptz, stand_in varchar)
with keyed as (
    select
        tenant,
        subject,
        statement_key,
        occurred_at,
        name_key_of($secret, tenant, subject, entity) as entity_key,
        unnest(match_keys_of($secret, tenant, subject, predicate, entity, object)) as match_key
    from owned_statements
    semi join erased_values using (tenant, subject)
),

withheld as (
    select
        tenant,
        subject,
        unnest(message_keys) as name
    from kept_requests
    where not is_dismissed
),

messages as (
    select
        tenant,
        subject,
        message_key,
        message_name($secret, tenant, subject, episode, occurred_at, place, kind) as name
    from distinct_events
    semi join kept_requests using (tenant, subject)
    where text is not null
)

select distinct
    tenant,
    subject,
    'statement' as kind,
    if(erased.request_id is null, 'erasure', 'request') as reason,
    keyed.statement_key
from keyed
inner join erased_values as erased using (tenant, subject, match_key)
where is_covered(erased, keyed.entity_key, keyed.occurred_at)

union all by name

select
    messages.* exclude (name),
    'message' as kind,
    'request' as reason
from messages
semi join withheld using (tenant, subject, name)

union all by name

select
    *,
    'votes' as kind
from decided_votes
