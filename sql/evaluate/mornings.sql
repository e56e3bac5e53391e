-- Each ballot at the start of each judged day: its era, and how many turns that had had.
with judged as (
    select
        vote_days.*,
        topics.topic_no,
        make_timestamptz(epoch_us(vote_days.day) - 1) as as_of
    from vote_days
    inner join topics on vote_days.predicate = topics.predicate and topics.is_voted
    where vote_days.is_judged
),

in_eras as (
    select
        judged.*,
        coalesce(eras.era, 0) as era
    from judged
    asof left join eras
        on
            judged.subject_no = eras.subject_no
            and judged.topic_no = eras.topic_no
            and judged.as_of >= eras.started_at
),

sizes as (
    select
        subject_no,
        topic_no,
        era,
        occurred_at,
        max(turn) as turns
    from numbered_votes
    group by subject_no, topic_no, era, occurred_at
)

select
    in_eras.subject_no,
    in_eras.predicate,
    in_eras.day,
    in_eras.as_of,
    in_eras.era,
    in_eras.votes,
    in_eras.votes_before,
    coalesce(sizes.turns, 0) as turns
from in_eras
asof left join sizes
    on
        in_eras.subject_no = sizes.subject_no
        and in_eras.topic_no = sizes.topic_no
        and in_eras.era = sizes.era
        and in_eras.as_of >= sizes.occurred_at
