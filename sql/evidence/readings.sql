-- What each distinct set of fields shows for each predicate. Rules run once a set, not once an event.
with field_sets as (
    select distinct opened_fields(fields, tenant, subject) as fields
    from round_events
    where kind in ('event', 'call')
),

matches as (
    select
        field_sets.fields,
        rules.predicate,
        rules.is_many,
        rules.aliases,
        rules.is_case_sensitive,
        json_items(field_value(field_sets.fields, rules.path)) as items
    from field_sets
    cross join rules
    where
        rules.path is not null
        and len(list_filter(rules.conditions, lambda condition: not coalesce(list_has_any(
            list_transform(
                json_items(field_value(field_sets.fields, condition.path)),
                lambda item: compared(item, rules.is_case_sensitive)
            ),
            list_transform(condition.accepted, lambda item: compared(item, rules.is_case_sensitive))
        ), false))) = 0
),

items as (
    select
        fields,
        predicate,
        is_many,
        aliases,
        is_case_sensitive,
        unnest(items) as item,
        generate_subscripts(items, 1) as item_no
    from matches
),

spellings as (
    select
        *,
        spelled(item, aliases, is_case_sensitive) as spelling
    from items
    where trimmed(item) is not null
    -- Of a list, a single-valued predicate takes the last item.
    qualify is_many or item_no = max(item_no) over (partition by fields, predicate)
)

select
    fields,
    predicate,
    compared(spelling, is_case_sensitive) as value,
    min(spelling) as spelling
from spellings
group by fields, predicate, value
