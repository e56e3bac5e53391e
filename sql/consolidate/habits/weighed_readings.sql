-- One row for each of `readings` whose `vote` is not `last`. `choice_no` orders those of one instant.
-- materialized
select
    readings.set_no,
    topics.topic_no,
    topics.vote,
    readings.predicate,
    readings.entity,
    readings.value,
    readings.spelling,
    -- The narrower type leaves room for a sum.
    case
        when topics.vote = 'sum' then try_cast(as_number(readings.value) as decimal(28, 9)) * readings.item_count
        else readings.item_count
    end as amount,
    case when topics.vote not in ('count', 'sum') then dense_rank() over (order by readings.value) end as value_no,
    dense_rank() over (order by readings.value, readings.spelling) as spelling_no,
    dense_rank() over (order by abs(readings.item_no), readings.value) as choice_no
from readings
inner join spelled_topics as topics
    on readings.predicate = topics.predicate and readings.entity is not distinct from topics.entity
where topics.vote != 'last' and amount is not null
