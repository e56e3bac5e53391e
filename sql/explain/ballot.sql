-- The current ballot on `$predicate`, the leader first.
select
    spellings.spelling as object,
    counts.evidence_count,
    counts.total_count,
    counts.evidence_count / counts.total_count as support,
    votes_needed(counts.total_count, topics.support_billionths, topics.min_episodes) as votes_needed
from counts
inner join topics using (topic_no)
inner join spellings using (spelling_no)
where topics.predicate = $predicate
order by counts.evidence_count desc, counts.turns_since asc, spellings.value asc
