-- One row for each fact that votes alone uphold, with its evidence in the ballot's window.
with by_spelling as (
    select
        ballot_no,
        value_no,
        tallies.spelling_no,
        any_value(facts.evidence_count) as evidence_count,
        any_value(facts.total_count) as total_count,
        sum(tallies.weight) as uses,
        min(tallies.first_at) as first_at,
        max(tallies.last_at) as last_at,
        max(tallies.turn - tallies.age) as last_turn,
        arg_max_null(tallies.episode_id, tallies.turn - tallies.age) as episode_id
    from round_tallies as tallies
    inner join final_standings as facts using (ballot_no, value_no)
    where tallies.is_counted and facts.statement_no < 0
    group by ballot_no, value_no, tallies.spelling_no
)

select
    ballot_no,
    value_no,
    commonest(spelling_no, uses) as spelling_no,
    'voted' as basis,
    false as is_change,
    evidence_count / total_count as strength,
    evidence_count,
    total_count,
    min(first_at) as first_supported_at,
    max(last_at) as last_supported_at,
    episode_id_of(arg_max_null(episode_id, last_turn), null, max(last_at)) as last_episode_id
from by_spelling
group by ballot_no, value_no, evidence_count, total_count
