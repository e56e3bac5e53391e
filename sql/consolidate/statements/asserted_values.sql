-- One row for each value of `gisted_utterances` that was asserted, as it was first said.
-- materialized
select *
from gisted_utterances
where op = 'assert'
qualify row_number() over (partition by tenant, subject, entity_key, predicate, value order by said_no, object) = 1
