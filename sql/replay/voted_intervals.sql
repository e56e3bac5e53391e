-- When each value was a fact by vote. Edges at one instant cancel, so no interval or break has zero length.
with carried_intervals as (
    select
        subjects.subject_no,
        topics.topic_no,
        opened_if(topics.is_sensitive, intervals.value, intervals.tenant, intervals.subject) as value,
        intervals.valid_from,
        intervals.valid_to
    from intervals
    semi join extended_subjects using (tenant, subject)
    inner join subjects on intervals.tenant = subjects.tenant and intervals.subject = subjects.subject
    inner join topics on intervals.predicate = topics.predicate and topics.is_voted
),

numbers as (
    select distinct
        value,
        value_no
    from spellings
),

-- An edge at a carried turn is already in the carried intervals, and one past the last turn has not happened.
timed_edges as (
    select distinct
        edges.*,
        numbered_votes.occurred_at
    from numbered_votes
    inner join edges using (subject_no, topic_no, era, turn)
    union all by name
    select
        carried_intervals.subject_no,
        carried_intervals.topic_no,
        0 as era,
        numbers.value_no,
        unnest([1, -1]) as step,
        unnest([carried_intervals.valid_from, carried_intervals.valid_to]) as occurred_at
    from carried_intervals
    inner join numbers using (value)
),

net_edges as (
    select
        subject_no,
        topic_no,
        era,
        value_no,
        occurred_at,
        sum(step) > 0 as is_start
    from timed_edges
    where occurred_at is not null
    group by subject_no, topic_no, era, value_no, occurred_at
    having sum(step) != 0
),

paired as (
    select
        *,
        lead(occurred_at) over (
            partition by subject_no, topic_no, era, value_no order by occurred_at
        ) as stopped_at
    from net_edges
    qualify is_start
),

within_eras as (
    select
        paired.subject_no,
        paired.topic_no,
        paired.value_no,
        greatest(paired.occurred_at, eras.started_at) as valid_from,
        least(paired.stopped_at, eras.ended_at) as valid_to
    from paired
    left join eras using (subject_no, topic_no, era)
)

select *
from within_eras
where valid_to is null or valid_from < valid_to
