-- One row for each of `readings`, in numbers. `choice_no` orders the readings of one instant.
-- materialized
with numbered as (
    select
        readings.set_no,
        topics.topic_no,
        topics.is_many,
        topics.vote = 'last' as is_last,
        spellings.value_no,
        spellings.spelling_no,
        readings.item_count,
        case
            when is_last then list_sort(list(spellings.value_no) over (partition by readings.set_no, topics.topic_no))
            else [abs(readings.item_no)::integer, spellings.value_no]
        end as choice
    from readings
    inner join spelled_topics as topics
        on readings.predicate = topics.predicate and readings.entity is not distinct from topics.entity
    inner join shown_spellings as spellings
        on readings.value = spellings.value and readings.spelling = spellings.spelling
)

select
    * exclude (choice),
    (dense_rank() over (order by choice))::integer as choice_no
from numbered
