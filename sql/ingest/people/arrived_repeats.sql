-- One row for each key of `arrived_events` that several rows with an id now have, and that is not yet listed.
select event_key
from events
semi join arrived_events using (event_key)
anti join repeated_keys using (event_key)
where coalesce(message_key, event_id) is not null
group by event_key
having count(*) > 1
