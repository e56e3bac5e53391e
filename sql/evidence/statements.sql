-- The utterances that count, with compared values and one spelling for each of a subject's entities.
with kept as (
    select utterances.*
    from utterances
    anti join erased_predicates as erased
        on
            utterances.tenant = erased.tenant
            and utterances.subject = erased.subject
            and utterances.predicate = erased.predicate
            and utterances.occurred_at <= erased.cutoff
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
),

-- A message about a named thing counts only once the same subject has called that thing their own.
linked as (
    select kept.* replace (entities.entity as entity)
    from kept
    left join entities
        on
            kept.tenant = entities.tenant
            and kept.subject = entities.subject
            and compared(kept.entity, false) = entities.entity_key
    where kept.entity is null or entities.introduced_at <= kept.occurred_at
),

-- Asserting a predicate retracts its opposite, and giving up a thing retracts the name that it was given.
implied as (
    select * from linked
    union all
    select distinct ending.* replace (ending.predicate || '_named' as predicate, naming.introduces as object)
    from linked as ending
    inner join linked as naming
        on
            ending.tenant = naming.tenant
            and ending.subject = naming.subject
            and ending.predicate = naming.predicate
            and compared(ending.object, false) = compared(naming.object, false)
            and (ending.occurred_at, ending.place) >= (naming.occurred_at, naming.place)
    where ending.op = 'retract' and naming.introduces is not null
    union all
    select linked.* replace (rules.opposite as predicate, 'retract' as op)
    from linked
    inner join rules on linked.predicate = rules.predicate
    where linked.op = 'assert' and rules.opposite is not null
),

spellings as (
    select
        implied.*,
        coalesce(rules.is_case_sensitive, undeclared.is_case_sensitive) as is_case_sensitive,
        spelled(implied.object, rules.aliases, rules.is_case_sensitive) as spelling
    from implied
    left join rules on implied.predicate = rules.predicate
    inner join rules as undeclared on undeclared.predicate = ''
)

select
    * exclude (object, introduces, is_case_sensitive),
    compared(spelling, is_case_sensitive) as value
from spellings
where spelling is not null
-- Without an id, equal statements are one.
qualify coalesce(message_key, event_id) is not null or row_number() over (
    partition by
        tenant, subject, entity, predicate, value, op, episode, occurred_at, coalesce(message_key, event_id)
    order by confidence desc, spelling asc
) = 1
