-- One row for each current fact, as it is published.
-- variables: as_of, version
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
    $as_of as as_of,
    $version as version,
    expires_at,
    is_change,
    segment
from all_facts
order by tenant, subject, predicate, object, entity nulls first, segment nulls first
