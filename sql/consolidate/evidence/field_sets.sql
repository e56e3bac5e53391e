-- One row for each distinct set of fields, with a number. Rules run once a set, not once an event.
-- materialized
select
    (row_number() over ())::integer as set_no,
    fields
from (
    select distinct fields from unrepeated_events
    where kind in ('event', 'call')
) as distinct_fields
