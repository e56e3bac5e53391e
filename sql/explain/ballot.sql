-- The current ballot on `$predicate`, the leader first.
with by_spelling as (
    select
        round_tallies.value_no,
        round_tallies.spelling_no,
        round_tallies.total_count,
        votes_needed(round_tallies.total_count, topics.support_billionths, topics.min_episodes) as votes_needed,
        sum(round_tallies.weight) as uses,
        min(round_tallies.turns_since) as turns_since
    from round_tallies
    inner join topics using (topic_no)
    where
        topics.predicate = $predicate
        and round_tallies.era = 0
        and round_tallies.turns_since < round_tallies.total_count
    group by all
),

by_value as (
    select
        commonest(spelling_no, uses) as spelling_no,
        sum(uses)::bigint as evidence_count,
        total_count,
        votes_needed,
        min(turns_since) as turns_since
    from by_spelling
    group by value_no, total_count, votes_needed
)

select
    spellings.spelling as object,
    by_value.evidence_count,
    by_value.total_count,
    by_value.evidence_count / by_value.total_count as support,
    by_value.votes_needed
from by_value
inner join spellings using (spelling_no)
order by by_value.evidence_count desc, by_value.turns_since asc, spellings.value asc
