-- `carried_tallies` in numbers. Each stands for `weight` earlier votes, the last of them at `turn`.
select
    carried_tallies.subject_no,
    topics.topic_no,
    0 as era,
    spellings.value_no,
    spellings.spelling_no,
    carried_tallies.* exclude (subject_no, predicate, value, spelling)
from carried_tallies
inner join topics on carried_tallies.predicate = topics.predicate and topics.is_voted
inner join spellings
    on carried_tallies.value = spellings.value and carried_tallies.spelling = spellings.spelling
