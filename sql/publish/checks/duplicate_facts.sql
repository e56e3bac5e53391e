-- One row for each id, or single-valued ballot, that several facts share.
select fact_id
from checked_facts
group by fact_id
having count(*) > 1

union all

select min(facts.fact_id) as fact_id
from checked_facts as facts
inner join rules using (predicate)
where not rules.is_many
group by facts.tenant, facts.subject, facts.entity, facts.predicate, facts.segment
having count(*) > 1
