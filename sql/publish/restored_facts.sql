-- One row for each fact of a version that is published again, under the corrections as they are now.
-- `personal_facts` has the pins, and the facts that were counted again.
select old_facts.*
from old_facts
anti join corrections using (fact_id)
anti join revived_intervals using (tenant, subject, predicate)
where old_facts.basis != 'pinned'

union all by name

select * from personal_facts
