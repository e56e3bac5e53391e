-- One row: into how many groups of subjects the events must be cut for each group's votes to fit in memory.
-- variables: event_count, memory_budget
select
    ceil(
        $event_count * (150 + 70 * count(path))
        / coalesce($memory_budget::bigint, parse_formatted_bytes(current_setting('memory_limit')))
    )::integer as slices
from rules
