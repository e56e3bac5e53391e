-- One row for each predicate or value of a subject whose votes an erasure keeps out, up to a time.
-- variables: secret
with seen as (
    select distinct
        predicate,
        value
    from readings
)

select
    tenant,
    subject,
    predicate,
    null::varchar as value,
    cutoff
from matching_erasures
where predicate is not null and len(value_keys) = 0

union all

select
    erased.tenant,
    erased.subject,
    seen.predicate,
    seen.value,
    erased.cutoff
from matching_erasures as erased
inner join seen using (predicate)
where is_erased_thing($secret, seen.value, erased.tenant, erased.subject, erased.value_keys)
