-- One row for each value that an episode had from memory alone. A tool call with it casts no vote: in that `context`
-- or, without one, in any.
-- skip if empty: round_events where kind = 'memory'
-- then: no rows (tenant varchar, subject varchar, episode varchar, context varchar)
select distinct
    tenant,
    subject,
    'votes' as kind,
    'echo' as reason,
    episode,
    predicate,
    context,
    value
from memory_lines
where not was_said and not counts_memory_uses
