-- One row for each subject whose stored tallies this round adds to. A count from the beginning has none.
select
    tenant,
    subject
from subjects
where false
