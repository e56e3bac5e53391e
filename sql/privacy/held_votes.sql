-- One row for each value that a subject's events show for a predicate and context.
select
    tenant,
    subject,
    predicate,
    min(entity) as entity,
    value,
    min(spelling) as spelling,
    min(occurred_at) as first_at,
    max(occurred_at) as last_at,
    count(*) as events
from observations
group by tenant, subject, predicate, compared(entity, false), value
