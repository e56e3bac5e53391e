-- One row for each fact that holds at `as_of`, counted or pinned.
select
    * exclude (is_covered),
    null::varchar as segment
from decayed_facts
where is_covered is not true

union all by name

select * from pinned_facts
