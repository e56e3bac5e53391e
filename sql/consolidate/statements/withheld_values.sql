-- One row for each predicate or value of a subject whose votes are kept out up to a time, by an erasure or by a
-- request to forget that names the value. Without a `value`, all are.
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
    null as value,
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

union all

select
    request.tenant,
    request.subject,
    seen.predicate,
    seen.value,
    request.occurred_at as cutoff
from forget_requests as request
inner join seen on request.object = '*' or (length(seen.value) > 2 and mentions(request.object, seen.value))
