-- One row for each of `exclusions` that is about votes. With a `stand_in` they vote for that, and otherwise not at all.
-- skip if empty: round_events where kind != 'event'
-- skip if empty: erasures
-- skip if empty: request_erasures
-- then: no rows (tenant varchar, subject varchar, predicate varchar, context varchar, value varchar,
--   cutoff timestamptz, episode varchar, stand_in varchar)
select
    tenant,
    subject,
    predicate,
    context,
    value,
    cutoff,
    episode,
    stand_in
from exclusions
where kind = 'votes'
