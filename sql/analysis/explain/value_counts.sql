-- One row for each value of a tenant, sensitive ones aside, with how often it was seen or said.
with seen as (
    select
        predicate,
        value,
        spelling
    from observations
    union all
    select
        predicate,
        value,
        spelling
    from statements
    where op = 'assert'
)

select
    seen.predicate,
    min(seen.spelling) as object,
    seen.value,
    count(*) as count
from seen
anti join rules on seen.predicate = rules.predicate and rules.is_sensitive
group by seen.predicate, seen.value
