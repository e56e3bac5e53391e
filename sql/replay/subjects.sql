-- A number for each subject of this round. The large steps sort and join numbers, not text.
select
    (row_number() over ())::integer as subject_no,
    tenant,
    subject
from (select distinct
    tenant,
    subject
from round_events) as people
