-- One row for each reason to review a fact: it is in doubt, or inferred on a protected predicate.
-- variables: protected
with found as (
    select
        'protected' as finding,
        *
    from checked_facts
    where basis in ('voted', 'cohort') and list_contains($protected::varchar[], predicate)
    union all
    select
        status as finding,
        *
    from checked_facts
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
