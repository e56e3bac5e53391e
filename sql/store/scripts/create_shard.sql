-- A shard's settings, and its index of the files that hold its events.

create table settings (name varchar, value varchar);

-- The Parquet files that hold the shard's events. `paths` are the fields that each has a column for.
create table segments (
    name varchar, row_count bigint, first_read_id integer, last_read_id integer, paths varchar[]
);

-- The event keys that more than one row has: only those rows need an exact comparison.
create table repeated_keys (event_key ubigint);

-- The ledger's `kept_below` values that this shard has already carried out.
create table cuts (read_id integer, kept_below bigint);

-- What lookup tables give for `path`, where an event has `key` in its `field`. Only for keys that events have.
create table lookup_values (source varchar, field varchar, key varchar, path varchar, value varchar);
