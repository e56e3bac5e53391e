-- One row for each vote of an episode of several events, which is for its last observation. On a many-valued
-- predicate it votes once for each value that it shows, all at the time of that last observation.
-- skip if empty: numbered_events where episode_key is not null and not is_alone
-- then: no rows (ballot_no bigint, moment integer, choice_no integer, event_no integer, spelling_no integer)
with ranked as (
    -- One number sorts as these five would: the last has the latest time, an id, and the smallest spelling.
    select
        *,
        ((instant::bigint * 2 + has_id::integer) * 2147483648 + moment)::hugeint * 18446744073709551616
        + (choice_no::bigint * 2147483648 - spelling_no) as rank
    from eligible_observations
    where episode_key is not null and not is_alone and is_last
),

episode_ends as (
    select
        ballot_no,
        episode_key,
        arg_max(moment, rank) as moment,
        arg_max(choice_no, rank) as choice_no,
        arg_max(event_no, rank) as event_no,
        arg_max(spelling_no, rank) as spelling_no
    from ranked
    group by ballot_no, episode_key
),

episode_values as (
    select
        ballot_no,
        episode_key,
        min(spelling_no) as spelling_no
    from eligible_observations
    where episode_key is not null and not is_alone and is_many
    group by ballot_no, episode_key, value_no
)

select
    episode_ends.ballot_no,
    episode_ends.moment,
    episode_ends.choice_no,
    episode_ends.event_no,
    coalesce(episode_values.spelling_no, episode_ends.spelling_no) as spelling_no
from episode_ends
left join episode_values using (ballot_no, episode_key)
