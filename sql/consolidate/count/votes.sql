-- One row for each vote. An episode votes once, for its last observation. On a many-valued predicate it votes
-- once for each value that it shows, all at the time of that last observation.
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
    where episode_key is not null
    group by ballot_no, episode_key
),

episode_values as (
    select
        ballot_no,
        episode_key,
        min(spelling_no) as spelling_no
    from eligible_observations
    where episode_key is not null and is_many
    group by ballot_no, episode_key, value_no
)

select
    ballot_no,
    moment,
    choice_no,
    event_no,
    spelling_no
from eligible_observations
where episode_key is null and has_id

union all

select
    episode_ends.ballot_no,
    episode_ends.ending.moment,
    episode_ends.ending.choice_no,
    episode_ends.ending.event_no,
    coalesce(episode_values.spelling_no, -episode_ends.ending.smallest_spelling) as spelling_no
from episode_ends
left join episode_values using (ballot_no, episode_key)

union all

-- Without an id or an episode, observations equal in time and value are one.
select
    ballot_no,
    moment,
    min(choice_no) as choice_no,
    event_no,
    min(spelling_no) as spelling_no
from eligible_observations
where episode_key is null and not has_id
group by ballot_no, moment, event_no, value_no
