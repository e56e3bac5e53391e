-- One row for each predicate, of the subject or of an entity or context, with its rule. A ballot is a subject's topic.
-- materialized
with names as (
    select
        predicate,
        entity
    from readings
    union
    select
        predicate,
        entity
    from carried_tallies
    union
    select
        predicate,
        entity
    from statements
),

-- Contexts are compared as values are. An entity has one spelling for each subject already.
spelled_names as (
    select
        names.predicate,
        coalesce(own.predicate, '') as rule_name,
        min(names.entity) as entity,
        list(names.entity) as entity_spellings
    from names
    left join rules as own on names.predicate = own.predicate
    group by names.predicate, rule_name, if(own.context_path is null, names.entity, compared(names.entity, false))
)

select
    (row_number() over () - 1)::integer as topic_no,
    names.predicate,
    names.entity,
    names.entity_spellings,
    rules.path is not null and (names.entity is null) = (rules.context_path is null) as is_voted,
    rules.vote,
    rules.is_many,
    rules.support_billionths,
    rules.is_shared,
    -- Votes on a shared predicate count in the tenant's ballot, so in a subject's own there are never enough.
    if(rules.is_shared, 2147483647, rules.min_episodes) as min_episodes,
    if(rules.is_shared, 0, coalesce(rules.min_subjects, 0)) as min_subjects,
    rules.min_statements,
    rules.window_size,
    rules.is_sensitive
from spelled_names as names
inner join rules on names.rule_name = rules.predicate
