-- The votes at which a value becomes a fact, or after which it stops being one before its next vote.
-- Where two values can tie at one half, every vote that qualifies.
with thresholds as (
    select
        *,
        not is_many and support_billionths <= 500000000 as can_tie,
        case
            when window_size is null then 1
            else votes_needed(window_size, support_billionths, min_episodes)
        end as needed
    from topics
),

counted as (
    select
        entries.subject_no,
        entries.topic_no,
        entries.era,
        entries.value_no,
        entries.turn,
        (sum(entries.weight) over by_value)::bigint as vote_count,
        lead(entries.turn) over by_value as next_turn,
        lag(entries.turn, thresholds.needed - 1) over by_value as oldest_needed,
        lag(entries.turn, thresholds.needed) over by_value as oldest_needed_before
    from entries
    inner join thresholds using (topic_no)
    window by_value as (
        partition by entries.subject_no, entries.topic_no, entries.era, entries.value_no
        order by entries.turn rows unbounded preceding
    )
),

held as (
    select
        counted.* exclude (vote_count, oldest_needed, oldest_needed_before),
        rule.can_tie,
        holds_until(
            counted.vote_count, counted.oldest_needed,
            rule.support_billionths, rule.min_episodes, rule.window_size
        ) as last_turn,
        holds_until(
            counted.vote_count - 1, counted.oldest_needed_before,
            rule.support_billionths, rule.min_episodes, rule.window_size
        ) as last_turn_before
    from counted
    inner join thresholds as rule using (topic_no)
)

select
    * exclude (last_turn_before),
    last_turn_before < greatest(turn - 1, 1) as is_start,
    coalesce(last_turn < next_turn - 1, true) as is_end
from held
where last_turn >= turn and (can_tie or is_start or is_end)
