-- One row for each carried tally, in numbers and in ballot order, with since when its value is a fact.
with numbered as (
    select
        ballot_of(topics.topic_no, tallies.subject_no) as ballot_no,
        spellings.value_no,
        spellings.spelling_no,
        tallies.* exclude (subject_no, predicate, entity, value, spelling)
    from carried_tallies as tallies
    inner join spelled_topics as topics
        on tallies.predicate = topics.predicate and tallies.entity is not distinct from topics.entity
    inner join spellings on tallies.value = spellings.value and tallies.spelling = spellings.spelling
)

select
    numbered.*,
    held.valid_from as held_since
from numbered
left join carried_intervals as held
    on numbered.ballot_no = held.ballot_no and numbered.value_no = held.value_no and held.valid_to is null
order by numbered.ballot_no, numbered.turn
