-- One row for each interval of this round, as `fact_intervals` stores it.
select
    fact_id,
    tenant,
    subject,
    predicate,
    object,
    entity,
    value,
    valid_from,
    valid_to
from round_intervals
where is_covered is not true
