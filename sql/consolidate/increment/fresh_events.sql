-- One row for each event that counts now and did not at the last count: newly read, or overtaken by `as_of`.
-- variables: voted_as_of, voted_read_id
-- materialized
select *
from counted_events
where read_id > $voted_read_id

union all

select *
from counted_events
where read_id <= $voted_read_id and occurred_at > $voted_as_of
