-- The facts that the table held at the start of each judged day, before decay, and how that day voted.
-- Which values were facts is the replay's own answer. This only looks up their evidence at that instant.
with mornings as (
    select
        vote_days.*,
        topics.topic_no,
        topics.is_many,
        topics.window_size,
        make_timestamptz(epoch_us(vote_days.day) - 1) as as_of
    from vote_days
    inner join topics on vote_days.predicate = topics.predicate and topics.is_voted
    where vote_days.is_judged
),

held as (
    select
        mornings.*,
        intervals.value_no,
        coalesce(eras.era, 0) as era
    from mornings
    inner join merged_intervals as intervals
        on
            mornings.subject_no = intervals.subject_no
            and mornings.topic_no = intervals.topic_no
            and mornings.as_of >= intervals.valid_from
            and mornings.as_of < coalesce(intervals.valid_to, 'infinity')
    asof left join eras
        on
            mornings.subject_no = eras.subject_no
            and mornings.topic_no = eras.topic_no
            and mornings.as_of >= eras.started_at
),

ballot_sizes as (
    select
        subject_no,
        topic_no,
        era,
        occurred_at,
        max(turn) as turns
    from numbered_votes
    group by subject_no, topic_no, era, occurred_at
),

-- `ring` has a bit for each of the last ten turns, at its number modulo 10. Rotated, it is `recent_votes`.
running_counts as (
    select
        subject_no,
        topic_no,
        era,
        value_no,
        turn,
        occurred_at,
        row_number() over (by_value order by turn) as vote_count,
        bit_or(1 << (9 - turn % 10)) over (by_value order by turn range 9 preceding) as ring,
        ((ring * 1025) >> (9 - turn % 10)) & 1023 as recent_votes
    from numbered_votes
    window by_value as (partition by subject_no, topic_no, era, value_no)
),

assertions as (
    select * from stated_intervals
    qualify statement_no = max(statement_no) over (partition by subject_no, topic_no, value_no, valid_from)
),

sized as (
    select
        held.*,
        coalesce(ballot_sizes.turns, 0) as turns,
        least(coalesce(ballot_sizes.turns, 0), held.window_size) as total_count,
        assertions.confidence as stated_strength,
        case when held.as_of < coalesce(assertions.valid_to, 'infinity') then assertions.valid_from end
            as stated_at
    from held
    asof left join ballot_sizes
        on
            held.subject_no = ballot_sizes.subject_no
            and held.topic_no = ballot_sizes.topic_no
            and held.era = ballot_sizes.era
            and held.as_of >= ballot_sizes.occurred_at
    asof left join assertions
        on
            held.subject_no = assertions.subject_no
            and held.topic_no = assertions.topic_no
            and held.value_no = assertions.value_no
            and held.as_of >= assertions.valid_from
),

counted as (
    select
        sized.*,
        sized.stated_at is null as is_voted,
        newest.vote_count - coalesce(expired.vote_count, 0) as evidence_count,
        aged_votes(coalesce(newest.recent_votes, 0), sized.turns - newest.turn) as recent_votes,
        greatest(newest.occurred_at, sized.stated_at) as last_supported_at
    from sized
    asof left join running_counts as newest
        on
            sized.subject_no = newest.subject_no
            and sized.topic_no = newest.topic_no
            and sized.era = newest.era
            and sized.value_no = newest.value_no
            and sized.turns >= newest.turn
    asof left join running_counts as expired
        on
            sized.subject_no = expired.subject_no
            and sized.topic_no = expired.topic_no
            and sized.era = expired.era
            and sized.value_no = expired.value_no
            and sized.turns - sized.total_count >= expired.turn
)

select
    subject_no,
    predicate,
    day,
    value_no,
    counted.is_voted,
    case when counted.is_voted then counted.evidence_count end as evidence_count,
    case when counted.is_voted then counted.total_count end as total_count,
    case when counted.is_voted then counted.evidence_count / counted.total_count else counted.stated_strength end
        as strength,
    whole_days(counted.last_supported_at, counted.as_of) as days,
    counted.recent_votes,
    is_contested(counted.recent_votes, counted.turns, counted.is_many) as is_contested,
    counted.votes,
    coalesce(outcomes.agreed, 0) as agreed
from counted
left join outcomes using (subject_no, predicate, day, value_no)
