-- One row for each interval of a version that is published again, but for the pins taken back since.
with withdrawn as (
    select old_facts.fact_id
    from old_facts
    anti join standing_decisions
        on old_facts.fact_id = standing_decisions.fact_id and standing_decisions.is_pin
    where old_facts.basis = 'pinned'
)

select old_history.*
from old_history
anti join withdrawn on old_history.fact_id = withdrawn.fact_id and old_history.valid_to is null
anti join revived_intervals using (tenant, subject, predicate)

union all by name

select * exclude (value) from revived_intervals
