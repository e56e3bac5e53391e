-- One row for each vote, numbered through its whole ballot, with the day on which its episode began.
-- A vote on a shared predicate is judged in the tenant's ballot, and not in its subject's.
-- materialized
select
    votes.ballot_no,
    topics.predicate,
    spellings.value_no,
    dense_rank() over (partition by votes.ballot_no order by votes.moment, votes.choice_no, votes.event_no) as turn,
    coalesce(long_episodes.first_day, make_timestamp(epoch_us(events.occurred_at))::date) as day
from votes
inner join topics on topic_of(votes.ballot_no) = topics.topic_no and topics.is_shared is not true
inner join spellings on votes.spelling_no = spellings.spelling_no
inner join numbered_events as events on votes.event_no = events.event_no and events.is_first_row
left join long_episodes
    on votes.ballot_no = long_episodes.ballot_no and events.episode_key = long_episodes.episode_key
