-- An episode's one vote: its last observation. On a many-valued predicate it votes once for each value that
-- it shows, all at the time of that last observation.
with episode_ends as (
    select
        subject_no,
        topic_no,
        is_many,
        episode_key,
        any_value(episode) as episode,
        max({
            'occurred_at': occurred_at,
            'event_id': coalesce(event_id, ''),
            'place': place,
            'choice_no': choice_no,
            'value_no': value_no,
            'smallest_spelling': -spelling_no
        }) as ending
    from sightings
    where episode is not null
    group by subject_no, topic_no, is_many, episode_key
),

episode_values as (
    select
        subject_no,
        topic_no,
        episode_key,
        value_no,
        min(spelling_no) as spelling_no
    from sightings
    where episode is not null and is_many
    group by subject_no, topic_no, episode_key, value_no
),

-- Without an id or an episode, observations equal in time and value are one.
unnamed as (
    select
        subject_no,
        topic_no,
        value_no,
        occurred_at,
        min(spelling_no) as spelling_no,
        min(choice_no) as choice_no
    from sightings
    where episode is null and event_id is null
    group by subject_no, topic_no, value_no, occurred_at
)

select
    subject_no,
    topic_no,
    value_no,
    spelling_no,
    occurred_at,
    event_id,
    place,
    choice_no,
    episode,
    episode_key
from sightings
where episode is null and event_id is not null

union all

select
    ends.subject_no,
    ends.topic_no,
    coalesce(episode_values.value_no, ends.ending.value_no) as value_no,
    coalesce(episode_values.spelling_no, -ends.ending.smallest_spelling) as spelling_no,
    ends.ending.occurred_at,
    nullif(ends.ending.event_id, '') as event_id,
    ends.ending.place,
    ends.ending.choice_no,
    ends.episode,
    ends.episode_key
from episode_ends as ends
left join episode_values using (subject_no, topic_no, episode_key)

union all

select
    subject_no,
    topic_no,
    value_no,
    spelling_no,
    occurred_at,
    null as event_id,
    null as place,
    choice_no,
    null as episode,
    hash(occurred_at, choice_no) as episode_key
from unnamed
