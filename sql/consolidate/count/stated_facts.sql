-- One row for each fact that a statement upholds, with that statement's confidence and expiry.
-- materialized
select
    facts.ballot_no,
    facts.value_no,
    facts.counted_from,
    said.confidence as strength,
    said.until as expires_at
from final_reports as facts
inner join numbered_statements as said using (statement_no)
