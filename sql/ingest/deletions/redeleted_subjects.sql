-- One row for each subject who has an event that is newly deleted, or is no longer.
with changed_keys as (
    select event_key
    from (
        select event_key from marked_keys
        union all
        select event_key from deleted_keys
    ) as both_keys
    group by event_key
    having count(*) = 1
)

select distinct
    tenant,
    subject
from events
semi join changed_keys using (event_key)
