-- One row for each key that a stored event has in one of `key_fields`.
-- materialized
with sets as (
    select distinct
        source,
        fields
    from events
    where kind in ('event', 'call')
),

stored_keys as (
    select distinct
        source,
        key_fields.field,
        field_value(sets.fields, key_fields.field) as stored
    from sets
    inner join key_fields using (source)
),

items as (
    select
        *,
        unnest(field_items(stored)) as item
    from stored_keys
)

select distinct
    source,
    field,
    trimmed(item) as key
from items
where key is not null
