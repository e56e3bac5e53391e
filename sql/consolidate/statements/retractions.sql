-- One row for each ending: a value stopped being true at `occurred_at`, for this `reason`. It names the value by
-- tenant, subject, entity, predicate and object, and ends only an equal one.
select
    *,
    if(message_key is null, 'source', 'said') as reason,
    null::varchar as earlier_quote
from owned_statements
where op = 'retract'

union all by name

select * from implied_retractions

union all by name

select * from replacement_retractions

union all by name

select * from rewording_retractions

union all by name

select * from verdict_retractions

union all by name

select * from erasure_endings
