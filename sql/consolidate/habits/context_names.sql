-- One row for each ballot whose context is written in several ways, with the smallest of them in the subject's own
-- evidence. Other people's spellings must not show, since they differ by shard and by night.
-- materialized
-- skip if empty: topics where len(entity_spellings) > 1
-- then: no rows (ballot_no bigint, name varchar)
with respelled as (
    select *
    from spelled_topics
    where len(entity_spellings) > 1
),

used as (
    select
        events.subject_no,
        readings.predicate,
        readings.entity
    from readings
    semi join respelled using (predicate, entity)
    inner join numbered_events as events using (set_no)
    union
    select
        subject_no,
        predicate,
        entity
    from carried_tallies
    semi join respelled using (predicate, entity)
    union
    select
        subjects.subject_no,
        statements.predicate,
        statements.entity
    from statements
    inner join subjects using (tenant, subject)
)

select
    ballot_of(respelled.topic_no, used.subject_no) as ballot_no,
    min(used.entity) as name
from used
inner join respelled using (predicate, entity)
group by respelled.topic_no, used.subject_no
