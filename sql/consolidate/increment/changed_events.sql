-- One row for each event that this count reads.
-- materialized
select fresh_events.*
from fresh_events
semi join extended_subjects using (tenant, subject)

union all

select counted_events.*
from counted_events
semi join replayed_subjects using (tenant, subject)
