-- One row for each ballot and judged day, with the last instant before that day.
-- materialized
select
    ballot_no,
    subject_of(ballot_no) as subject_no,
    predicate,
    day,
    make_timestamptz(epoch_us(day) - 1) as as_of,
    votes,
    votes_before
from vote_days
where is_judged
