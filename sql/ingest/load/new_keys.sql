-- One row for each of `new_events`.
select event_key
from new_events
