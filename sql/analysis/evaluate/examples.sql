-- One row for each kind of forecast that the calibrator learns from. Sorted, so that the fit does not depend on
-- shards or threads.
with sums as (
    select
        evidence_count,
        total_count,
        days,
        recent_votes,
        sum(agreed)::bigint as hits,
        sum(votes - agreed)::bigint as misses
    from forecasts
    where is_voted
    group by evidence_count, total_count, days, recent_votes
)

select
    calibration_features(evidence_count, total_count, days, recent_votes) as features,
    hits,
    misses
from sums
order by evidence_count, total_count, days, recent_votes
