-- One row for each set of fields and entry of a predicate's `where` that it fails. Of a list, one item must pass,
-- and none may be refused. A record that a lookup does not match fails every test of its columns.
-- skip if empty: rules where len(conditions) > 0
-- then: no rows (set_no integer, predicate varchar)
with conditions as (
    select
        predicate,
        is_case_sensitive,
        unnest(conditions, recursive := true)  -- noqa: AL03
    from rules
),

tests as (
    select
        * replace (
            list_transform(accepted, lambda item: equal_form(item, is_case_sensitive)) as accepted,
            list_transform(refused, lambda item: equal_form(item, is_case_sensitive)) as refused
        )
    from conditions
),

tested as (
    select
        readable_sets.set_no,
        tests.*,
        field_items(field_value(readable_sets.fields, tests.path)) as items,
        field_value(readable_sets.fields, ' missed ' || tests.path) is not null as is_missed
    from readable_sets
    cross join tests
),

compared_items as (
    select
        *,
        list_transform(items, lambda item: equal_form(item, is_case_sensitive)) as forms
    from tested
)

select
    set_no,
    predicate
from compared_items
where
    is_missed
    or (accepted is not null and not coalesce(list_has_any(forms, accepted), false))
    or list_has_any(forms, refused)
    or case
        when coalesce(gt, gte, lt, lte) is not null
            then coalesce(len(list_filter(
                list_transform(items, lambda item: as_number(item)),
                lambda amount: amount is not null
                and false is distinct from (amount > gt and amount >= gte and amount < lt and amount <= lte)
            )), 0) = 0
    end
