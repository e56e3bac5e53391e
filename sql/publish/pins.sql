-- One row for each pinned fact. A pin of a value that already held carries its interval on.
-- materialized
-- skip if empty: decided_corrections
-- then: no rows (fact_id varchar, tenant varchar, subject varchar, predicate varchar, object varchar, entity varchar,
--   decided_at timestamptz, valid_from timestamptz)
select
    pins.fact_id,
    pins.tenant,
    pins.subject,
    pins.predicate,
    pins.object,
    sealed_if(pins.is_sensitive, pins.entity, pins.tenant, pins.subject) as entity,
    pins.decided_at,
    coalesce(intervals.valid_from, pins.decided_at) as valid_from
from standing_decisions as pins
anti join standing_decisions as later
    on
        pins.tenant = later.tenant
        and pins.subject = later.subject
        and pins.predicate = later.predicate
        and compared(pins.entity, false) is not distinct from compared(later.entity, false)
        and later.covers_ballot
        and pins.correction_no < later.correction_no
left join corrections on pins.fact_id = corrections.fact_id and pins.decided_at = corrections.corrected_at
left join stored_intervals as intervals
    on
        corrections.fact_id = intervals.fact_id
        and pins.decided_at between intervals.valid_from and coalesce(intervals.valid_to, 'infinity')
where pins.is_pin
