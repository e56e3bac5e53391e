-- One row for each piece of evidence that is not to be used or shown, for this `reason`. By its `kind`, it names:
--   statement: a `statement_key`
--   message: a `message_key`
--   votes: a `predicate` and `value` (all values, if null), up to a `cutoff` or in the tool calls of an `episode`
-- materialized
-- skip if empty: forget_requests
-- skip if empty: erasures
-- skip if empty: request_erasures
-- skip if empty: round_events where kind = 'memory'
-- skip if empty: unnest($concealed::varchar[])
-- then: no rows (tenant varchar, subject varchar, kind varchar, reason varchar, request_key ubigint,
--   statement_key ubigint, message_key varchar, predicate varchar, value varchar, cutoff timestamptz, episode varchar,
--   context varchar, stand_in varchar)
select * from request_exclusions

union all by name

select * from decided_exclusions

union all by name

select * from echo_exclusions

union all by name

select * from sensitive_exclusions
