-- One row for each value in the current ballots on the predicate, each with its leader first.
-- variables: predicate
with own_votes as (
    select dated_votes.*
    from dated_votes
    semi join topics on topic_of(dated_votes.ballot_no) = topics.topic_no and topics.predicate = $predicate
    where dated_votes.is_counted
),

by_spelling as (
    select
        ballot_no,
        value_no,
        spelling_no,
        count(*) as uses,
        max((occurred_at, event_no)) as last_vote
    from own_votes
    group by ballot_no, value_no, spelling_no
),

counts as (
    select
        ballot_no,
        value_no,
        commonest(spelling_no, uses) as spelling_no,
        sum(uses)::bigint as evidence_count,
        max(last_vote) as last_vote
    from by_spelling
    group by ballot_no, value_no
),

totals as (
    select
        ballot_no,
        count(distinct episode_key) as total_count
    from own_votes
    group by ballot_no
)

select
    topics.entity,
    spellings.spelling as object,
    counts.evidence_count,
    totals.total_count,
    counts.evidence_count / totals.total_count as support,
    -- One subject's votes on a shared predicate are never enough.
    if(topics.is_shared, null, votes_needed(totals.total_count, topics.support_billionths, topics.min_episodes))
        as votes_needed
from counts
inner join totals using (ballot_no)
inner join topics on topic_of(counts.ballot_no) = topics.topic_no
inner join spellings using (spelling_no)
order by topics.entity asc, counts.evidence_count desc, counts.last_vote desc, spellings.value asc
