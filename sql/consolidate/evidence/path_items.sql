-- One row for each predicate and set of fields, with the items at its path. A declined call shows none, unless the
-- rule asks for calls by their status.
with entries as (
    select
        set_no,
        coalesce(fields['call.declined'] = 'true', false) as is_declined,
        unnest(map_keys(fields)) as member,
        unnest(map_values(fields)) as stored
    from readable_sets
)

select
    entries.set_no,
    rules.predicate,
    field_items(entries.stored) as items
from entries
inner join rules on entries.member = regexp_replace(rules.path, '([A-Z^])', '^\1', 'g')
where entries.stored is not null and not (entries.is_declined and coalesce(rules.skips_declined_calls, false))
