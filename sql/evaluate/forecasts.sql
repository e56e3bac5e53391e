-- The facts that the table held at the start of each judged day, before decay, and how that day voted.
-- Which values were facts is the replay's own answer. This only looks up their evidence at that instant.
with held as (
    select
        mornings.*,
        topics.topic_no,
        topics.is_many,
        intervals.value_no,
        least(mornings.turns, topics.window_size) as total_count,
        hash(mornings.subject_no, mornings.predicate, mornings.era::integer, intervals.value_no) as value_key
    from mornings
    inner join topics on mornings.predicate = topics.predicate and topics.is_voted
    inner join merged_intervals as intervals
        on
            mornings.subject_no = intervals.subject_no
            and topics.topic_no = intervals.topic_no
            and mornings.as_of >= intervals.valid_from
            and mornings.as_of < coalesce(intervals.valid_to, 'infinity')
),

assertions as (
    select * from stated_intervals
    qualify statement_no = max(statement_no) over (partition by subject_no, topic_no, value_no, valid_from)
),

with_statements as (
    select
        held.*,
        assertions.confidence as stated_strength,
        case when held.as_of < coalesce(assertions.valid_to, 'infinity') then assertions.valid_from end
            as stated_at
    from held
    asof left join assertions
        on
            held.subject_no = assertions.subject_no
            and held.topic_no = assertions.topic_no
            and held.value_no = assertions.value_no
            and held.as_of >= assertions.valid_from
),

counted as (
    select
        facts.*,
        facts.stated_at is null as is_voted,
        newest.vote_count - coalesce(expired.vote_count, 0) as evidence_count,
        aged_votes(coalesce(newest.recent_votes, 0), facts.turns - newest.turn) as recent_votes,
        greatest(newest.occurred_at, facts.stated_at) as last_supported_at
    from with_statements as facts
    asof left join running_counts as newest
        on facts.value_key = newest.value_key and facts.turns >= newest.turn
    asof left join running_counts as expired
        on facts.value_key = expired.value_key and facts.turns - facts.total_count >= expired.turn
)

select
    subject_no,
    predicate,
    day,
    value_no,
    counted.is_voted,
    if(counted.is_voted, counted.evidence_count, null) as evidence_count,
    if(counted.is_voted, counted.total_count, null) as total_count,
    if(counted.is_voted, counted.evidence_count / counted.total_count, counted.stated_strength) as strength,
    whole_days(counted.last_supported_at, counted.as_of) as days,
    counted.recent_votes,
    is_contested(counted.recent_votes, counted.turns, counted.is_many) as is_contested,
    counted.votes,
    coalesce(outcomes.agreed, 0) as agreed
from counted
left join outcomes using (subject_no, predicate, day, value_no)
