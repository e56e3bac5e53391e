-- One row for each of `incoming_deleted_keys` that an event of this shard has.
select distinct incoming_deleted_keys.event_key
from incoming_deleted_keys
semi join events using (event_key)
