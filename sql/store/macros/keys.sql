-- What makes two rows one event, one episode or one fact.

-- DuckDB's own hash is fast but may change with its releases: the warehouse notices, and keys its rows again.
create or replace temp macro event_key_of(source, tenant, subject, id, episode, occurred_at, fields) as
case
    when id is null then hash(tenant, subject, episode, occurred_at, fields)
    else hash(source, tenant, subject, id)
end;

create or replace temp macro episode_key_of(tenant, subject, episode) as
case when episode is not null then hash(tenant, subject, episode) end;

-- A count takes the subjects a slice at a time. With this stored, it can pass over the others without reading names.
create or replace temp macro slice_key_of(subject) as (hash(subject) & 1023::ubigint)::integer;

-- An event with neither an episode nor an id is named by its time.
create or replace temp macro episode_id_of(episode, event_id, occurred_at) as
coalesce(episode, event_id, strftime(occurred_at::timestamp, '%Y-%m-%dT%H:%M:%SZ'));

create or replace temp macro shard_of(tenant, subject, shards) as
md5_number_lower(to_json([tenant, subject])) % shards;

create or replace temp macro plain_fact_id(tenant, subject, entity, predicate, value) as
md5(to_json([tenant, subject, compared(entity, false), predicate, value]));

-- How a decision names a subject or an episode that it must not keep.
create or replace temp macro keyed_name(secret, tenant, subject, part) as
sha256(to_json([secret, tenant, subject, part]));

-- A ballot's number holds those of its topic and its subject.
create or replace temp macro ballot_of(topic_no, subject_no) as topic_no::bigint * 4294967296 + subject_no;

create or replace temp macro topic_of(ballot_no) as (ballot_no >> 32)::integer;

create or replace temp macro subject_of(ballot_no) as (ballot_no & 4294967295)::integer;
