-- How many of a day's episodes voted for each value.
select
    subject_no,
    predicate,
    day,
    value_no,
    count(*) as agreed
from cast_votes
group by subject_no, predicate, day, value_no
