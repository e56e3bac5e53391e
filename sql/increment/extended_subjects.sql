-- Subjects whose fresh votes all come after their stored tallies, and are simply added to them.
select
    tenant,
    subject
from fresh_events
except
select
    tenant,
    subject
from replayed_subjects
