-- One row for each interval in which a fact held, as it is published.
with cut as (
    select intervals.* replace (least(intervals.valid_to, corrections.corrected_at) as valid_to)
    from stored_intervals as intervals
    left join corrections using (fact_id)
    anti join pins on intervals.fact_id = pins.fact_id and intervals.valid_from = pins.valid_from
)

select
    fact_id,
    tenant,
    subject,
    predicate,
    object,
    entity,
    valid_from,
    valid_to
from cut
where valid_to is null or valid_from < valid_to

union all

select
    fact_id,
    tenant,
    subject,
    predicate,
    object,
    entity,
    valid_from,
    null as valid_to
from pins

order by tenant, subject, predicate, valid_from, object, entity nulls first
