-- One row for each subject whose fresh votes all come after their stored tallies, and are added to them.
-- materialized
select
    tenant,
    subject
from fresh_events
except
select
    tenant,
    subject
from replayed_subjects
