-- The rules that a shard was counted by, and what a count leaves for the next. All can be derived again.

create table rules (
    predicate varchar,
    path varchar,
    conditions struct(
        path varchar, accepted varchar[], refused varchar[],
        gt decimal(38, 18), gte decimal(38, 18), lt decimal(38, 18), lte decimal(38, 18)
    )[],
    sources varchar[],
    context_path varchar,
    is_paired boolean,
    vote varchar,
    bins struct(bound decimal(38, 18), label varchar)[],
    aliases struct(name varchar, alias varchar)[],
    is_many boolean,
    support_billionths bigint,
    min_episodes integer,
    min_statements integer,
    window_size integer,
    is_shared boolean,
    min_subjects integer,
    skips_declined_calls boolean,
    is_case_sensitive boolean,
    counts_memory_uses boolean,
    is_sensitive boolean,
    opposite varchar,
    varies_after varchar,
    varies_unless varchar[],
    decay_rate double,
    review_below double,
    cohort_min_subjects integer,
    cohort_by varchar,
    calibration map (varchar, double)
);

create table sources (source varchar, extractor varchar, timezone varchar, has_notes boolean, gap_microseconds bigint);

-- Subjects who lost or changed evidence since the last vote.
create table stale_subjects (tenant varchar, subject varchar);

-- Who has said something of which predicate, and the expiries on either side of the last count's `as_of`.
create table stated_subjects (
    tenant varchar, subject varchar, predicate varchar, last_expiry timestamptz, next_expiry timestamptz
);

-- Each ballot, summed up so that the next night's votes can be added without reading the earlier ones.
create table tallies (
    tenant varchar,
    subject varchar,
    predicate varchar,
    entity varchar,
    value varchar,
    spelling varchar,
    weight integer,
    turn integer,
    age integer,
    first_at timestamptz,
    last_at timestamptz,
    episode_id varchar,
    recent_votes integer
);

-- Each subject's votes on the shared predicates. The votes of one episode have one `turn`.
create table shared_votes (
    tenant varchar,
    subject varchar,
    predicate varchar,
    entity varchar,
    spelling varchar,
    occurred_at timestamptz,
    event_id varchar,
    episode_id varchar,
    turn bigint
);

create table fact_intervals (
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

-- The current facts, before decay and corrections. One that `is_covered` by a temporary statement holds again
-- from `valid_from`.
create table current_facts (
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
    last_episode_id varchar,
    expires_at timestamptz,
    is_change boolean,
    is_covered boolean
);
