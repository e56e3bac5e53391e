-- One row for each expiry (op 0), assertion (1), retraction (2) and checkpoint (3), in ballot order.
-- variables: as_of
with steps as (
    select
        ballot_no,
        unnest([occurred_at, until]) as time,
        unnest([if(is_retraction, 2, 1), 0]) as op,
        value_no,
        statement_no,
        until
    from numbered_statements
    where is_effective
    union all by name
    select
        ballot_no,
        as_of as time,
        3 as op
    from checkpoints
)

select *
from steps
where time <= $as_of
-- What expires was said earlier, so its number puts it before all that is said at that instant.
order by ballot_no, time, statement_no nulls last
