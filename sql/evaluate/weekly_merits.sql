-- How well the table served each subject in each week. An active fact earns `1 - stake` when the episode
-- agrees and costs `stake` when not, so it pays where it is right more often than `stake`.
select
    subject_no,
    date_trunc('week', day) as week,
    sum((status = 'active')::integer * (agreed - votes * getvariable('stake'))) as earnings,
    sum(agreed * (1 - confidence) ** 2 + (votes - agreed) * confidence ** 2) as squared_error
from predictions
group by subject_no, week
