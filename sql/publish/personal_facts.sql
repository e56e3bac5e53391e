-- Each subject's facts at `as_of`: decayed, with a status, and with people's corrections.
with predicate_rules as (
    select rules.* replace (used.predicate as predicate)
    from (select distinct standings.predicate from standings) as used
    inner join rules on rules.predicate = rule_name(used.predicate)
),

aged as (
    select
        standings.*,
        rules.decay_rate,
        rules.review_below,
        rules.calibration,
        whole_days(standings.last_supported_at, getvariable('as_of')) as days
    from standings
    anti join overruled using (fact_id)
    inner join predicate_rules as rules using (predicate)
)

select
    * exclude (strength, is_contested, recent_votes, review_below, calibration, days),
    decayed(strength, decay_rate, days) as confidence,
    fact_status(is_contested, confidence, review_below) as status,
    evidence_count / total_count as support,
    case
        when basis = 'voted' then calibrated(calibration, evidence_count, total_count, days, recent_votes)
    end as calibrated_confidence
from aged

union all by name

select * from pinned_facts
