-- One row for each value that one of three simpler rules would have given at the start of a judged day.
-- `scored_votes` is `value_runs` with each value's running score, in hundredths, just after its vote.
with leaders as (
    select distinct
        ballot_no,
        predicate,
        turn,
        max({ 'vote_count': vote_count, 'turn': turn, 'value_no': value_no })
            over (partition by ballot_no, predicate order by turn) as leader
    from scored_votes
),

-- After ten votes against, any score is 0.
falling_scores as (
    select
        ballot_no,
        predicate,
        value_no,
        turn as voted_turn,
        score,
        unnest(range(turn, least(next_turn, turn + 10))) as votes_before
    from scored_votes
),

scores as (
    select
        mornings.*,
        rules.is_many,
        falling_scores.value_no,
        falling_scores.voted_turn,
        (falling_scores.score - 10 * (mornings.votes_before - falling_scores.voted_turn)) / 100 as confidence
    from mornings
    inner join rules using (predicate)
    inner join falling_scores using (ballot_no, predicate, votes_before)
),

said as (
    select
        * replace (1.0 as confidence),
        'last_value' as method
    from scores
    where voted_turn = votes_before
    union all by name
    select
        *,
        'running_score' as method
    from scores
    window by_morning as (partition by ballot_no, predicate, day)
    qualify
        if(
            is_many,
            confidence >= 0.5,
            row_number() over (by_morning order by confidence desc, voted_turn desc) = 1
        )
    union all by name
    select
        mornings.*,
        leaders.leader['value_no'] as value_no,
        leaders.leader['vote_count'] / leaders.turn as confidence,
        'most_common' as method
    from mornings
    inner join leaders
        on
            mornings.ballot_no = leaders.ballot_no
            and mornings.predicate = leaders.predicate
            and mornings.votes_before = leaders.turn
)

select
    said.method,
    ballot_no,
    predicate,
    day,
    value_no,
    said.confidence,
    true as is_given,
    said.votes,
    coalesce(outcomes.agreed, 0) as agreed
from said
left join outcomes using (ballot_no, predicate, day, value_no)
