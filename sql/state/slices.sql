-- Into how many groups of subjects `$events` events must be cut for each group's votes to sort in memory.
select ceil($events * greatest(count(path), 1) * 120 / parse_formatted_bytes(current_setting('memory_limit')))::integer
from rules
