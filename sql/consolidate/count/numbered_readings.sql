-- One row for each of `readings` whose episode votes for its last value, in numbers. `choice_no` orders all
-- that one event shows, by value.
-- materialized
with numbered as (
    select
        readings.set_no,
        topics.topic_no,
        topics.is_many,
        spellings.value_no,
        spellings.spelling_no,
        list_sort(list(spellings.value_no) over (partition by readings.set_no, topics.topic_no)) as choice
    from readings
    inner join spelled_topics as topics
        on readings.predicate = topics.predicate and readings.entity is not distinct from topics.entity
    inner join spellings on readings.value = spellings.value and readings.spelling = spellings.spelling
    where topics.vote = 'last'
)

select
    * exclude (choice),
    (dense_rank() over (order by choice))::integer as choice_no
from numbered
