-- What a model answered. These are evidence, since no rebuild can derive them.

-- `has_pairs` says that the message's assertions are compared with earlier statements. A reply that an earlier
-- format stored has none, so that an upgrade costs no call for it.
create table llm_replies (
    tenant varchar, subject varchar, message_key varchar, prompt_key varchar, reply varchar, has_pairs boolean
);

-- A verdict on one of a message's claims and an earlier statement, each known by a hash. It holds no text. It is
-- applied while the evidence pairs the two, and stays cached when that no longer does.
create table llm_verdicts (
    tenant varchar,
    subject varchar,
    message_key varchar,
    later_key varchar,
    earlier_key varchar,
    prompt_key varchar,
    verdict varchar,
    is_applied boolean
);
