-- Every vote once, numbered through all of its ballot's eras, with the day on which its episode began.
select
    votes.subject_no,
    topics.predicate,
    votes.value_no,
    dense_rank() over (partition by votes.subject_no, votes.topic_no order by votes.era desc, votes.turn asc)
        as turn,
    coalesce(long_episodes.first_day, make_timestamp(epoch_us(votes.occurred_at))::date) as day
from numbered_votes as votes
inner join topics on votes.topic_no = topics.topic_no
left join eras
    on votes.subject_no = eras.subject_no and votes.topic_no = eras.topic_no and votes.era = eras.era
left join long_episodes
    on
        votes.subject_no = long_episodes.subject_no
        and topics.predicate = long_episodes.predicate
        and votes.episode_id = long_episodes.episode
where coalesce(votes.occurred_at > eras.started_at, true)
