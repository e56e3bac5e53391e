-- What each shard keeps of links between ids, and of change feeds. Both follow from the events of all shards.

-- The other ids of each person who has events here.
create table identities (tenant varchar, alias varchar, subject varchar);

-- The event keys of the rows that a change feed has marked as deleted, and of the marks.
create table deleted_keys (event_key ubigint);
