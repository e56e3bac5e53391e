-- How many turns each ballot has had, and how many of them its window keeps.
with lengths as (
    select
        subject_no,
        topic_no,
        era,
        max(turn) as turns
    from entries
    group by subject_no, topic_no, era
)

select
    lengths.*,
    topics.window_size,
    least(lengths.turns, topics.window_size) as total_count
from lengths
inner join topics using (topic_no)
