-- One row for each fact whose own counts do not meet its predicate's thresholds.
select facts.fact_id
from checked_facts as facts
left join rules using (predicate)
where not coalesce(
    facts.confidence between 0 and 1
    and facts.evidence_count <= facts.total_count
    and facts.last_supported_at <= facts.as_of
    and case facts.basis
        when 'voted'
            then
                facts.evidence_count
                >= votes_needed(facts.total_count, rules.support_billionths, rules.min_episodes)
        when 'stated' then facts.evidence_count >= 1
        else true
    end,
    false
)
