-- One row for each fact that a correction overrules, and from when.
-- materialized
-- skip if empty: corrections
-- then: no rows (fact_id varchar, overruled_at timestamptz)
with counted as (
    select * from stored_intervals
    union all by name
    select * from stored_facts
    where is_covered
)

select
    intervals.fact_id,
    min(corrections.decided_at) as overruled_at
from counted as intervals
inner join ruled_corrections as corrections
    on
        intervals.tenant = corrections.tenant
        and intervals.subject = corrections.subject
        and intervals.predicate = corrections.predicate
where
    (corrections.covers_ballot or intervals.fact_id = corrections.fact_id)
    and compared(corrections.entity, false) is not distinct from compared(
        opened_if(corrections.is_sensitive, intervals.entity, intervals.tenant, intervals.subject), false
    )
group by intervals.fact_id
