-- One row for each subject of this round and predicate of which they have said something.
-- variables: as_of
select
    tenant,
    subject,
    predicate,
    max(until) filter (where until <= $as_of) as last_expiry,
    min(until) filter (where until > $as_of) as next_expiry
from statements
group by tenant, subject, predicate
