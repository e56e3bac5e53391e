-- Each vote on `$predicate`, newest first, with whether it is in the current ballot and where it was read.
with votes as (
    select
        spellings.value,
        spellings.spelling as object,
        numbered_votes.occurred_at,
        episode_id_of(numbered_votes.episode_id, null, numbered_votes.occurred_at) as episode_id,
        coalesce(bool_or(ballots.era = 0 and ballots.turns - numbered_votes.turn < ballots.total_count), false)
            as counts,
        arg_min(numbered_votes.turn, numbered_votes.era) as turn
    from numbered_votes
    inner join ballots using (subject_no, topic_no, era)
    inner join topics using (topic_no)
    inner join spellings using (spelling_no)
    where topics.predicate = $predicate
    group by
        spellings.value, spellings.spelling, numbered_votes.occurred_at, numbered_votes.episode_id,
        numbered_votes.episode_key
),

origins as (
    select distinct on (episode_id, value)
        episode_id,
        value,
        read_id,
        line
    from observations
    where predicate = $predicate
    order by occurred_at desc, read_id asc, line asc
)

select
    votes.episode_id as episode,
    votes.occurred_at as time,
    votes.object,
    votes.counts,
    origins.read_id,
    origins.line
from votes
left join origins using (episode_id, value)
order by votes.occurred_at desc, votes.turn desc, votes.value asc
