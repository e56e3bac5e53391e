-- One row for each fact that a temporary statement covers. It holds again from `valid_from`, with no new run.
-- variables: as_of, version
-- skip if empty: stored_facts where is_covered
-- then: no rows (fact_id varchar)
select
    * exclude (is_covered),
    $as_of as as_of,
    $version as version
from decayed_facts
where is_covered
order by tenant, subject, predicate, object, entity nulls first
