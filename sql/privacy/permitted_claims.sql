-- One row for each of `incoming_claims` that states nothing erased. The claims that an erasure kept, with their
-- stand-ins, are put back afterwards.
-- variables: secret
-- skip if empty: erasures where predicate is not null
-- then: from incoming_claims
with keyed as (
    select
        claims.tenant,
        claims.subject,
        claims.message_key,
        claims.extractor,
        claims.claim_no,
        stored_messages.occurred_at,
        name_key_of($secret, claims.tenant, claims.subject, claims.entity) as entity_key,
        unnest(list_append(
            match_keys_of($secret, claims.tenant, claims.subject, claims.predicate, claims.entity, claims.object),
            name_key_of($secret, claims.tenant, claims.subject, claims.introduces)
        )) as match_key
    from incoming_claims as claims
    semi join matching_erasures using (tenant, subject)
    inner join stored_messages using (tenant, subject, message_key)
),

erased_claims as (
    select keyed.*
    from keyed
    inner join erased_values as erased using (tenant, subject, match_key)
    where erased.request_id is null and is_covered(erased, keyed.entity_key, keyed.occurred_at)
)

select incoming_claims.*
from incoming_claims
anti join erased_claims using (tenant, subject, message_key, extractor, claim_no)
