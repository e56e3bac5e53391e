-- One shard of the warehouse. Evidence first; the tables from `rules` on can all be derived again.

create table if not exists settings (name varchar, value varchar);

-- Every record as it was read, repeats included, so that dropping one file keeps another's copy.
create table if not exists events (
    read_id integer,
    line bigint,
    source varchar,
    kind varchar,
    tenant varchar,
    subject varchar,
    event_id varchar,
    episode varchar,
    occurred_at timestamptz,
    fields varchar,
    record_key ubigint,
    place integer,
    message_key varchar,
    text varchar,
    text_key varchar,
    event_key ubigint,
    episode_key ubigint
);

-- The event keys that more than one row has: only those rows need an exact comparison.
create table if not exists repeated_keys (event_key ubigint);

-- The ledger's `kept_below` values that this shard has already carried out.
create table if not exists cuts (read_id integer, kept_below bigint);

create table if not exists extractions (text_key varchar, extractor varchar, fingerprint varchar);

create table if not exists claims (
    text_key varchar,
    extractor varchar,
    claim_no integer,
    predicate varchar,
    object varchar,
    op varchar,
    confidence double,
    quote varchar,
    entity varchar,
    introduces varchar
);

create table if not exists rules (
    predicate varchar,
    path varchar,
    conditions struct(path varchar, accepted varchar[])[],
    aliases struct(name varchar, alias varchar)[],
    is_many boolean,
    support_billionths bigint,
    min_episodes integer,
    min_statements integer,
    window_size integer,
    is_case_sensitive boolean,
    counts_memory_uses boolean,
    is_sensitive boolean,
    opposite varchar,
    decay_rate double,
    review_below double,
    has_cohort boolean,
    calibration map (varchar, double)
);

create table if not exists sources (source varchar, extractor varchar);

-- Subjects who lost or changed evidence since the last vote.
create table if not exists stale_subjects (tenant varchar, subject varchar);

create table if not exists stated_subjects (tenant varchar, subject varchar);

-- Each ballot, summed up so that the next night's votes can be added without reading the earlier ones.
create table if not exists tallies (
    tenant varchar,
    subject varchar,
    predicate varchar,
    value varchar,
    spelling varchar,
    weight integer,
    turn integer,
    first_at timestamptz,
    last_at timestamptz,
    episode_id varchar,
    recent_votes integer
);

create table if not exists intervals (
    fact_id varchar,
    tenant varchar,
    subject varchar,
    predicate varchar,
    object varchar,
    entity varchar,
    value varchar,
    valid_from timestamptz,
    valid_to timestamptz
);

-- The current facts, before decay and corrections.
create table if not exists standings (
    fact_id varchar,
    tenant varchar,
    subject varchar,
    predicate varchar,
    object varchar,
    entity varchar,
    basis varchar,
    strength double,
    is_contested boolean,
    recent_votes integer,
    evidence_count bigint,
    total_count bigint,
    first_supported_at timestamptz,
    last_supported_at timestamptz,
    valid_from timestamptz,
    last_episode_id varchar
);
