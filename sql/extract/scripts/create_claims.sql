-- What the extractors found in a shard's messages.

create table claims (
    tenant varchar,
    subject varchar,
    message_key varchar,
    extractor varchar,
    claim_no integer,
    predicate varchar,
    object varchar,
    op varchar,
    confidence double,
    quote varchar,
    entity varchar,
    introduces varchar,
    until timestamptz,
    is_change boolean,
    topics varchar,
    words varchar
);

-- The conversations whose claims are up to date, each with a hash of its messages and of the extractor.
create table extractions (
    tenant varchar, subject varchar, conversation varchar, extractor varchar, digest ubigint
);
