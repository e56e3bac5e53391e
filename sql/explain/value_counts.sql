-- How often each value of a tenant was seen or said, sensitive ones aside.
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
