-- One row for each vote on the predicate, newest first, with whether it is in the current ballot and where it was
-- read.
-- variables: predicate
with own_votes as (
    select
        topics.topic_no,
        topics.entity,
        if(topics.vote in ('count', 'sum'), '', spellings.value) as shown,
        spellings.value,
        spellings.spelling as object,
        dated_votes.occurred_at,
        episode_id_of(dated_votes.episode_id, null, dated_votes.occurred_at) as episode_id,
        dated_votes.is_counted as counts,
        (dated_votes.event_no, dated_votes.choice_no) as turn
    from dated_votes
    inner join spellings using (spelling_no)
    inner join topics on topic_of(dated_votes.ballot_no) = topics.topic_no and topics.predicate = $predicate
),

origins as (
    select distinct on (topic_no, episode_id, shown)
        topics.topic_no,
        observations.episode_id,
        -- No one record shows a count or a sum, so the episode's last stands for it.
        if(topics.vote in ('count', 'sum'), '', observations.value) as shown,
        observations.read_id,
        observations.line
    from observations
    inner join spelled_topics as topics
        on observations.predicate = topics.predicate and observations.entity is not distinct from topics.entity
    where observations.predicate = $predicate
    order by
        epoch_us(observations.occurred_at) * if(topics.vote = 'first', 1, -1), observations.read_id, observations.line
)

select
    votes.episode_id as episode,
    votes.occurred_at as time,
    votes.entity,
    votes.object,
    votes.counts,
    origins.read_id,
    origins.line
from own_votes as votes
left join origins using (topic_no, episode_id, shown)
order by votes.occurred_at desc, votes.turn desc, votes.entity asc, votes.value asc
