select
    tenant,
    subject,
    predicate,
    cutoff
from barred
where predicate is not null
