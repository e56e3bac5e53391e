-- One row for each subject who was counted with an event whose key now gives other values, or none.
-- variables: voted_read_id
with changes as (
    (
        select * from lookup_values
        except
        select * from permitted_lookup_values
    )
    union
    (
        select * from permitted_lookup_values
        except
        select * from lookup_values
    )
),

changed_fields as (
    select distinct
        source,
        field
    from changes
),

keys as (
    select
        events.tenant,
        events.subject,
        source,
        changed_fields.field,
        unnest(field_items(field_value(events.fields, changed_fields.field))) as key
    from events
    inner join changed_fields using (source)
    where events.read_id <= $voted_read_id
)

select distinct
    keys.tenant,
    keys.subject
from keys
semi join changes on keys.source = changes.source and keys.field = changes.field and trimmed(keys.key) = changes.key
