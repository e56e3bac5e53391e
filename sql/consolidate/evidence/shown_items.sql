-- One row for each predicate and set of fields, with the items at its path. For rules that choose among them or
-- give them a context, `habits/selected_items.sql` stands in.
select
    field_sets.set_no,
    rules.predicate,
    null::varchar as entity,
    field_items(field_value(field_sets.fields, rules.path)) as items
from field_sets
cross join rules
where rules.path is not null
