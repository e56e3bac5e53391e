-- The facts about subjects themselves, with each value under one spelling.
select
    subject,
    predicate,
    basis,
    min(object) over (
        partition by predicate, compared(object, list_contains(getvariable('case_sensitive'), predicate))
    ) as object
from facts
where entity is null and basis != 'cohort'
