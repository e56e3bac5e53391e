-- One row for each vote of an episode of several events, which is for its last observation. On a many-valued
-- predicate it votes once for each value that it shows, all at the time of that last observation.
-- skip if empty: numbered_events where episode_key is not null and not is_alone
-- then: no rows (ballot_no bigint, moment integer, choice_no integer, event_no integer, spelling_no integer)
with episode_ends as (
    select
        ballot_no,
        episode_key,
        max({
            'occurred_at': occurred_at,
            'has_id': has_id,
            'moment': moment,
            'choice_no': choice_no,
            'smallest_spelling': -spelling_no,
            'event_no': event_no
        }) as ending
    from eligible_observations
    where episode_key is not null and not is_alone and is_last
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
    episode_ends.ending.moment,
    episode_ends.ending.choice_no,
    episode_ends.ending.event_no,
    coalesce(episode_values.spelling_no, -episode_ends.ending.smallest_spelling) as spelling_no
from episode_ends
left join episode_values using (ballot_no, episode_key)
