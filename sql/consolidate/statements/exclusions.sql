-- One row for each piece of evidence that is not to be used or shown, for this `reason`. By its `kind`, it names:
--   statement: a `statement_key`
--   message: a `message_key`
--   votes: a `predicate` and `value` (all values, if null), up to a `cutoff` or in the tool calls of an `episode`
-- materialized
select * from request_exclusions

union all by name

select * from decided_exclusions

union all by name

select * from echo_exclusions

union all by name

select * from sensitive_exclusions
