-- One row: into how many groups of subjects the events are cut, so that each group's votes fit in memory.
-- variables: event_count, memory_budget
with sizes as (
    select
        $event_count * (150 + 70 * count(path)) as needed,
        coalesce($memory_budget::bigint, parse_formatted_bytes(current_setting('memory_limit'))) as allowed
    from rules
)

-- Each group reads the events once more, so only the first three are made for the sake of a small peak.
select ceil(greatest(needed / allowed, least(needed / 1e9, 3)))::integer as slices
from sizes
