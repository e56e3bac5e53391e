-- One row for each subject of this round, with a number. The large steps sort and join numbers, not text.
-- materialized
select
    (row_number() over ())::integer as subject_no,
    tenant,
    subject
from (select distinct
    tenant,
    subject
from round_events) as people
