-- The votes at which a value becomes a fact, or after which it stops being one before its next vote.
-- Where two values can tie at one half, every vote that qualifies.
-- A list of each value's turns costs a quarter of what a window over all votes does.
with value_turns as (
    select
        subject_no,
        topic_no,
        era,
        value_no,
        list_sort(list(turn)) as turns,
        sum(weight)::bigint as all_votes
    from entries
    group by subject_no, topic_no, era, value_no
),

contenders as (
    select
        value_turns.*,
        topics.support_billionths,
        topics.min_episodes,
        topics.window_size,
        not topics.is_many and topics.support_billionths <= 500000000 as can_tie,
        -- Moved along the turns by as many votes as a full window needs.
        case
            when topics.window_size is not null
                then list_resize(
                    []::integer[],
                    least(
                        votes_needed(topics.window_size, topics.support_billionths, topics.min_episodes),
                        len(value_turns.turns) + 1
                    )
                ) || value_turns.turns
        end as earlier_turns
    from value_turns
    inner join topics using (topic_no)
    where value_turns.all_votes >= topics.min_episodes
),

counted as (
    select
        * exclude (turns, earlier_turns, all_votes),
        unnest(turns) as turn,
        unnest(turns[2:]) as next_turn,
        unnest(generate_series(all_votes - len(turns) + 1, all_votes)) as vote_count,
        unnest(earlier_turns[2:len(turns) + 1]) as oldest_needed,
        unnest(earlier_turns[1:len(turns)]) as oldest_needed_before
    from contenders
),

held as (
    select
        subject_no,
        topic_no,
        era,
        value_no,
        turn,
        next_turn,
        can_tie,
        holds_until(vote_count, oldest_needed, support_billionths, min_episodes, window_size) as last_turn,
        holds_until(vote_count - 1, oldest_needed_before, support_billionths, min_episodes, window_size)
        < greatest(turn - 1, 1) as is_start
    from counted
)

select
    *,
    coalesce(last_turn < next_turn - 1, true) as is_end
from held
where last_turn >= turn and (can_tie or is_start or is_end)
