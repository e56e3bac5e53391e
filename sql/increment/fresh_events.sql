-- Events that count now and did not at the last vote: newly read, or overtaken by `as_of`.
select *
from counted_events
where read_id > getvariable('voted_read_id')

union all

select *
from counted_events
where read_id <= getvariable('voted_read_id') and occurred_at > getvariable('voted_as_of')
