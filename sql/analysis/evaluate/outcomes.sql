-- One row for each day and value, with how many of the day's episodes voted for it.
-- materialized
select
    ballot_no,
    predicate,
    day,
    value_no,
    count(*) as agreed
from cast_votes
group by ballot_no, predicate, day, value_no
