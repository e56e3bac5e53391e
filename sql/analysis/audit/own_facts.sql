-- One row for each fact about a subject themselves, with each value under one spelling.
-- variables: case_sensitive
select
    subject,
    predicate,
    basis,
    min(object) over (
        partition by predicate, compared(object, list_contains($case_sensitive::varchar[], predicate))
    ) as object
from checked_facts
where entity is null and basis != 'cohort'
