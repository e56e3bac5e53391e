-- One row for each key of `new_events` that an earlier row has too.
-- variables: settled_read_id
select distinct events.event_key
from events
semi join new_keys using (event_key)
where $settled_read_id > 0 and events.read_id <= $settled_read_id
