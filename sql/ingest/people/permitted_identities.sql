-- One row for each of `incoming_identities` whose person has events in this shard.
select incoming_identities.*
from incoming_identities
semi join events using (tenant, subject)
