-- One row for each statement on the predicate, newest first.
-- variables: predicate
select
    episode_id_of(episode, event_id, occurred_at) as episode,
    occurred_at as time,
    op,
    entity,
    spelling as object,
    confidence,
    quote,
    until,
    read_id,
    line
from statements
where predicate = $predicate
order by occurred_at desc, event_id desc, place desc, claim_no desc, op desc, value asc
