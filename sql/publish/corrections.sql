-- One row for each counted fact that a person overrules, from when, and for which `reason`: it was `removed`, it was
-- `replaced` by a pin of another value, or it was `pinned` itself.
-- materialized
-- skip if empty: decided_corrections
-- then: no rows (fact_id varchar, corrected_at timestamptz, reason varchar)
with counted as (
    select * from stored_intervals
    union all by name
    select * from stored_facts
    where is_covered
)

select
    intervals.fact_id,
    min(decided.decided_at) as corrected_at,
    arg_max(
        case
            when not decided.is_pin then 'removed'
            when decided.fact_id = intervals.fact_id then 'pinned'
            else 'replaced'
        end,
        decided.correction_no
    ) as reason
from counted as intervals
inner join standing_decisions as decided
    on
        intervals.tenant = decided.tenant
        and intervals.subject = decided.subject
        and intervals.predicate = decided.predicate
where
    (decided.covers_ballot or intervals.fact_id = decided.fact_id)
    and compared(decided.entity, false) is not distinct from compared(
        opened_if(decided.is_sensitive, intervals.entity, intervals.tenant, intervals.subject), false
    )
group by intervals.fact_id
