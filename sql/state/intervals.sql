select
    fact_id,
    tenant,
    subject,
    predicate,
    object,
    entity,
    value,
    valid_from,
    valid_to
from stored_holdings
