-- One row for each voted value that a request to forget names, whose earlier votes are kept out.
with seen as (
    select distinct
        predicate,
        value
    from readings
)

select
    request.tenant,
    request.subject,
    request.request_key,
    seen.predicate,
    seen.value,
    request.occurred_at as cutoff,
    -- The votes stay in the ballot, so that no other value gains by them.
    '[erased:]' as stand_in
from forget_requests as request
inner join seen
    on
        (request.object = '*' and request.predicate in ('note', seen.predicate))
        or (length(seen.value) > 2 and mentions(request.object, seen.value))
