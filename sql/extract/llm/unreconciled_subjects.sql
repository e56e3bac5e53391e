-- One row for each subject with a model's claims whose pairs may have changed since they were last all judged.
-- It has the columns of `extractions`.
-- variables: fingerprint
-- materialized
with said as (
    select
        tenant,
        subject,
        extractor = 'llm' as is_from_model,
        hash(message_key, extractor, claim_no, entity, predicate, object, op) as digest
    from main.claims
    union all
    select
        tenant,
        subject,
        false as is_from_model,
        hash(read_id, line, place, source in (select sources.source from sources)) as digest
    from events
    where kind in ('statement', 'user')
),

digests as (
    select
        tenant,
        subject,
        '' as conversation,
        'verdicts' as extractor,
        hash($fingerprint::varchar, bit_xor(digest)) as digest
    from said
    group by tenant, subject
    having bool_or(is_from_model)
)

select digests.* from digests
anti join extractions using (tenant, subject, extractor, digest)

union

select digests.* from digests
semi join stale_subjects using (tenant, subject)
