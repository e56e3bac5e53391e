-- One row for each fact that differs between `older` and `newer`. Decay, and the staleness that it brings, is no
-- change.
select
    case
        when older.fact_id is null then 'ADD'
        when newer.fact_id is null then 'DELETE'
        else 'UPDATE'
    end as change,
    coalesce(newer.fact_id, older.fact_id) as fact_id,
    coalesce(newer.tenant, older.tenant) as tenant,
    coalesce(newer.subject, older.subject) as subject,
    coalesce(newer.predicate, older.predicate) as predicate,
    coalesce(newer.object, older.object) as object,
    coalesce(newer.entity, older.entity) as entity,
    coalesce(newer.basis, older.basis) as basis,
    newer.status,
    newer.evidence_count,
    newer.total_count,
    older.status as previous_status,
    older.evidence_count as previous_evidence_count,
    older.total_count as previous_total_count
from newer
full join older on newer.fact_id = older.fact_id
where
    newer.object is distinct from older.object
    or newer.basis != older.basis
    or (newer.status = 'contested') != (older.status = 'contested')
    or newer.evidence_count != older.evidence_count
    or newer.total_count != older.total_count
    or newer.expires_at is distinct from older.expires_at
    or newer.last_episode_id is distinct from older.last_episode_id
    -- A pin's times follow `as_of` until that reaches the day of the correction.
    or (
        newer.basis != 'pinned'
        and (newer.first_supported_at, newer.last_supported_at, newer.valid_from)
        != (older.first_supported_at, older.last_supported_at, older.valid_from)
    )
order by tenant, subject, predicate, object, entity nulls first, fact_id
