-- One row for each counted fact that no correction overrules, decayed to `as_of` and with a status.
-- variables: as_of
with aged as (
    select
        stored_facts.* replace (
            case
                when stored_facts.predicate = 'agent_conclusion' then 'concluded' else stored_facts.basis
            end as basis
        ),
        rules.decay_rate,
        rules.review_below,
        rules.calibration,
        whole_days(stored_facts.last_supported_at, $as_of) as days
    from stored_facts
    anti join corrections using (fact_id)
    left join rules as own on stored_facts.predicate = own.predicate
    inner join rules on rules.predicate = coalesce(own.predicate, '')
)

select
    * exclude (strength, is_contested, recent_votes, review_below, calibration, days),
    decayed(strength, decay_rate, days) as confidence,
    fact_status(is_contested, confidence, review_below) as status,
    evidence_count / total_count as support,
    case
        when basis in ('voted', 'shared') then calibrated(calibration, evidence_count, total_count, days, recent_votes)
    end as calibrated_confidence
from aged
