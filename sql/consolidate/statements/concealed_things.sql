-- One row for each named thing that one of the `concealed` predicates introduced. A fact about such a thing
-- would show its name, or what it is.
-- variables: concealed
select distinct
    tenant,
    subject,
    compared(introduces, false) as entity_key
from made_statements
where introduces is not null and list_contains($concealed::varchar[], predicate)
