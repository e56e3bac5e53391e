-- One row for each request to forget, as a finding.
select
    'asked to forget' as finding,
    null as fact_id,
    request.subject,
    null as entity,
    request.predicate,
    case request.object when '*' then '(everything)' when '^' then '(the last message)' else request.object end
        as object,
    'stated' as basis,
    'withheld' as status,
    null as confidence,
    null as evidence_count,
    null as total_count,
    request.occurred_at as last_supported_at
from forget_requests as request
