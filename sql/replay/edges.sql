-- The turns at which a value starts (+1) or stops (-1) being a fact by vote.
with contended_turns as (
    select
        subject_no,
        topic_no,
        era,
        value_no,
        turn as voted_turn,
        unnest(generate_series(turn, least(last_turn, next_turn - 1))) as held_turn
    from spans
    where can_tie
),

-- A tie goes to the value voted for last.
won_turns as (
    select
        subject_no,
        topic_no,
        era,
        held_turn as turn,
        arg_max(value_no, voted_turn) as value_no
    from contended_turns
    group by subject_no, topic_no, era, held_turn
),

stretches as (
    select
        subject_no,
        topic_no,
        era,
        value_no,
        turn,
        last_turn,
        is_start,
        is_end
    from spans
    where not can_tie
    union all
    select
        subject_no,
        topic_no,
        era,
        value_no,
        turn,
        turn as last_turn,
        coalesce(turn - 1 > lag(turn) over by_value, true) as is_start,
        coalesce(turn + 1 < lead(turn) over by_value, true) as is_end
    from won_turns
    window by_value as (partition by subject_no, topic_no, era, value_no order by turn)
)

select
    subject_no,
    topic_no,
    era,
    value_no,
    turn,
    1 as step
from stretches
where is_start
union all
select
    subject_no,
    topic_no,
    era,
    value_no,
    last_turn + 1 as turn,
    -1 as step
from stretches
where is_end
