-- One row for each of `incoming_llm_replies`, without a reply that states what an erasure removes. Its message may
-- have given no such claim: another model read it otherwise, or the reply was not borne out.
-- variables: secret
-- skip if empty: erasures where predicate is not null
-- then: from incoming_llm_replies
with proposals as (
    select
        tenant,
        subject,
        message_key,
        prompt_key,
        unnest(json_extract(reply, '$.claims[*]')) as claim
    from incoming_llm_replies
    semi join matching_erasures using (tenant, subject)
),

keyed as (
    select
        *,
        name_key_of($secret, tenant, subject, claim ->> 'entity') as entity_key,
        unnest(list_append(
            match_keys_of($secret, tenant, subject, claim ->> 'predicate', claim ->> 'entity', claim ->> 'object'),
            name_key_of($secret, tenant, subject, claim ->> 'introduces')
        )) as match_key
    from proposals
),

erased_replies as (
    select distinct
        tenant,
        subject,
        message_key,
        keyed.prompt_key
    from keyed
    inner join stored_messages using (tenant, subject, message_key)
    inner join erased_values as erased using (tenant, subject, match_key)
    where erased.request_id is null and is_covered(erased, keyed.entity_key, stored_messages.occurred_at)
)

select replies.* replace (case when erased_replies.message_key is null then replies.reply end as reply)
from incoming_llm_replies as replies
left join erased_replies using (tenant, subject, message_key, prompt_key)
