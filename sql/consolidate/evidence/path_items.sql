-- One row for each predicate and set of fields, with the items at its path. A declined call shows none, unless the
-- rule asks for calls by their status.
select
    readable_sets.set_no,
    rules.predicate,
    field_items(field_value(readable_sets.fields, rules.path)) as items
from readable_sets
cross join rules
where
    field_value(readable_sets.fields, rules.path) is not null
    and not coalesce(rules.skips_declined_calls and readable_sets.fields['call.declined'] = 'true', false)
