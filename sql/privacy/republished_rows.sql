-- One row for each of a published table's `opened_rows`, with its id and its sealed values as a run makes them now.
-- variables: case_sensitive, sensitive
with marked as (
    select
        *,
        list_contains($sensitive::varchar[], predicate) as is_sensitive,
        compared(object, list_contains($case_sensitive::varchar[], predicate)) as value
    from opened_rows
)

select
    * exclude (is_sensitive, value) replace (
        fact_id_of(is_sensitive, tenant, subject, entity, predicate, value) as fact_id,
        sealed_if(is_sensitive, object, tenant, subject) as object,
        sealed_if(is_sensitive, entity, tenant, subject) as entity
    )
from marked
