-- One row for each fact of `predictions` and each of its two confidences. Agents are given the active ones.
select
    unnest(['factfold', 'calibrated']) as method,
    ballot_no,
    predicate,
    day,
    value_no,
    unnest([confidence, calibrated_confidence]) as confidence,
    status = 'active' as is_given,
    votes,
    agreed
from predictions
