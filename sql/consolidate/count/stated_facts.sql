-- One row for each fact that a statement upholds, with that statement's confidence and expiry.
-- materialized
select
    facts.ballot_no,
    facts.value_no,
    facts.counted_from,
    said.confidence as strength,
    said.is_change,
    said.until as expires_at
from final_standings as facts
inner join numbered_statements as said using (statement_no)
