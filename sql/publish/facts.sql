-- The published table: one row for each current fact.
select
    fact_id,
    tenant,
    subject,
    predicate,
    object,
    entity,
    basis,
    status,
    confidence,
    support,
    decay_rate,
    calibrated_confidence,
    evidence_count,
    total_count,
    first_supported_at,
    last_supported_at,
    valid_from,
    last_episode_id,
    getvariable('as_of') as as_of,
    getvariable('version') as version
from all_facts
order by tenant, subject, predicate, object, entity nulls first
