-- Facts for a person to review. One that is both inferred on a protected predicate and in doubt appears twice.
with found as (
    select
        'protected' as finding,
        *
    from facts
    where basis in ('voted', 'cohort') and list_contains($protected::varchar[], predicate)
    union all
    select
        status as finding,
        *
    from facts
    where status != 'active'
)

select
    finding,
    fact_id,
    subject,
    entity,
    predicate,
    object,
    basis,
    status,
    confidence,
    evidence_count,
    total_count,
    last_supported_at
from found
order by finding, subject, predicate, object, entity nulls first
