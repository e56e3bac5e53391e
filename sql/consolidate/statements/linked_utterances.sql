-- One row for each utterance that is not erased and has an owner, with one spelling for each entity.
-- variables: secret
-- materialized
with kept as (
    select utterances.*
    from utterances
    anti join matching_erasures as erased
        on
            utterances.tenant = erased.tenant
            and utterances.subject = erased.subject
            and utterances.occurred_at <= erased.cutoff
            and (
                is_erased_value($secret, erased, utterances.predicate, utterances.object)
                or (
                    utterances.op = 'introduce'
                    and is_erased_thing($secret, utterances.entity, erased.tenant, erased.subject, erased.thing_keys)
                )
            )
    -- What ended before it was said never held.
    where utterances.until is null or utterances.until > utterances.occurred_at
),

entities as (
    select
        tenant,
        subject,
        compared(coalesce(introduces, entity), false) as entity_key,
        min(trimmed(coalesce(introduces, entity))) as entity,
        min(occurred_at) as introduced_at
    from kept
    where introduces is not null or (entity is not null and message_key is null)
    group by tenant, subject, entity_key
    -- A fact about a thing that a sensitive predicate introduced would show its name, or what it is.
    having not bool_or(introduces is not null and predicate in (
        select rules.predicate from rules
        where rules.is_sensitive
    ))
)

-- A message about a named thing counts only once the same subject has called that thing their own.
select kept.* replace (entities.entity as entity)
from kept
left join entities
    on
        kept.tenant = entities.tenant
        and kept.subject = entities.subject
        and compared(kept.entity, false) = entities.entity_key
where kept.entity is null or entities.introduced_at <= kept.occurred_at
