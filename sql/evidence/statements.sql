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
    -- A fact about a thing that a sensitive predicate introduced would show its name, or what it is.
    having not bool_or(introduces is not null and list_contains(getvariable('sensitive'), predicate))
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

instructions as (
    select
        *,
        nullif(regexp_extract(compared(object, false), '^.+ as '), '') as instruction_stem
    from linked
    where predicate = 'standing_instruction' and op = 'assert'
),

-- Giving up a thing retracts the name that it was given, asserting a predicate retracts its opposite, and
-- "send exports as PDF" retracts "send exports as CSV".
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
    union all
    select distinct later.* exclude (instruction_stem) replace (earlier.object as object, 'retract' as op)
    from instructions as later
    inner join instructions as earlier using (tenant, subject, instruction_stem)
    where
        (later.occurred_at, later.place, later.claim_no) > (earlier.occurred_at, earlier.place, earlier.claim_no)
        and compared(later.object, false) != compared(earlier.object, false)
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
