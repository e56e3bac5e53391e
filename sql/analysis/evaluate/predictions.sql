-- One row for each of `forecasts`, as it would have been published under `rules`.
select
    forecasts.*,  -- noqa: AM04
    decayed(forecasts.strength, rules.decay_rate, forecasts.days) as confidence,
    fact_status(forecasts.is_contested, confidence, rules.review_below) as status,
    case
        when forecasts.is_voted
            then calibrated(
                rules.calibration,
                forecasts.evidence_count, forecasts.total_count, forecasts.days, forecasts.recent_votes
            )
    end as calibrated_confidence
from forecasts
inner join rules using (predicate)
