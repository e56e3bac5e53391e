-- One row for each of `pins`, with the columns of a fact.
select
    * exclude (decided_at),
    'pinned' as basis,
    false as is_change,
    'active' as status,
    1.0::double as confidence,
    1.0::double as support,
    0.0::double as decay_rate,
    0 as evidence_count,
    0 as total_count,
    decided_at as first_supported_at,
    decided_at as last_supported_at
from pins
