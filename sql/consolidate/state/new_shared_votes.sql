-- One row for each vote of this round on a shared predicate, as `shared_votes` stores it.
-- skip if empty: rules where is_shared
-- then: from main.shared_votes where false
select
    subjects.tenant,
    subjects.subject,
    topics.predicate,
    coalesce(context_names.name, topics.entity) as entity,
    spellings.spelling,
    votes.occurred_at,
    votes.event_id,
    episode_id_of(votes.episode_id, null, votes.occurred_at) as episode_id,
    dense_rank() over (
        partition by votes.ballot_no, votes.occurred_at order by votes.event_no, votes.choice_no
    ) as turn
from dated_votes as votes
inner join topics on topic_of(votes.ballot_no) = topics.topic_no and topics.is_shared
inner join subjects on subject_of(votes.ballot_no) = subjects.subject_no
inner join spellings on votes.spelling_no = spellings.spelling_no
left join context_names on votes.ballot_no = context_names.ballot_no
