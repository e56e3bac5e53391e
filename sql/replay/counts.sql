-- The votes in the current ballots, for each value in `held_tallies`.
with by_spelling as (
    select
        subject_no,
        topic_no,
        value_no,
        spelling_no,
        sum(weight) as uses,
        any_value(total_count) as total_count,
        min(first_at) as first_at,
        max(last_at) as last_at,
        min(turns_since) as turns_since,
        arg_min_null(episode_id, turns_since) as episode_id
    from held_tallies
    where era = 0 and turns_since < total_count
    group by subject_no, topic_no, value_no, spelling_no
)

select
    subject_no,
    topic_no,
    value_no,
    commonest(spelling_no, uses) as spelling_no,
    sum(uses)::bigint as evidence_count,
    any_value(total_count) as total_count,
    min(first_at) as first_supported_at,
    max(last_at) as last_supported_at,
    min(turns_since) as turns_since,
    episode_id_of(arg_min_null(episode_id, turns_since), null, max(last_at)) as last_episode_id
from by_spelling
group by subject_no, topic_no, value_no
