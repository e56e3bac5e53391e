-- One row for each field of a source that is a key of `incoming_lookup_values`.
select distinct
    source,
    field
from incoming_lookup_values
