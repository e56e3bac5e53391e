-- One row for each subject and week, with how well the table served them. An active fact earns `1 - stake` when
-- the episode agrees and costs `stake` when not, so it pays where it is right more often than `stake`.
-- variables: stake
select
    subject_no,
    date_trunc('week', day) as week,
    sum((status = 'active')::integer * (agreed - votes * $stake)) as earnings,
    sum(agreed * (1 - confidence) ** 2 + (votes - agreed) * confidence ** 2) as squared_error
from predictions
group by subject_no, week
