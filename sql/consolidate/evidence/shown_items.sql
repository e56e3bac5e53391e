-- One row for each predicate, context and set of fields that its `source` and `where` admit, with the items at its
-- path. They are in their `bins`, unless it is their number or sum that goes there.
-- skip if empty: rules where len(conditions) > 0 or sources is not null or context_path is not null or bins is not null
-- then: select *, null::varchar as entity from path_items
with admitted as (
    select
        set_no,
        predicate,
        rules.context_path,
        rules.is_paired,
        case when rules.vote not in ('count', 'sum') then rules.bins end as bins,
        path_items.items,
        field_items(field_value(readable_sets.fields, rules.context_path)) as contexts
    from path_items
    inner join readable_sets using (set_no)
    inner join rules using (predicate)
    anti join unmet_conditions using (set_no, predicate)
    where rules.sources is null or list_contains(rules.sources, source_of(readable_sets.fields))
),

keyed as (
    select
        *,
        list_transform(contexts, lambda context: compared(context, false)) as context_keys
    from admitted
),

each_context as (
    select
        *,
        unnest(if(context_path is null, [null], list_distinct(context_keys))) as context_key
    from keyed
),

marked as (
    select
        *,
        list_transform(context_keys, lambda other_key: coalesce(other_key = context_key, false)) as is_own
    from each_context
),

own_items as (
    select
        set_no,
        predicate,
        bins,
        list_min(list_transform(list_where(contexts, is_own), lambda context: trimmed(context))) as entity,
        case when is_paired and len(items) = len(contexts) then list_where(items, is_own) else items end as items
    from marked
)

select
    set_no,
    predicate,
    entity,
    case
        when bins is null then items
        else list_transform(items, lambda item: if(is_stand_in(item), item, bin_of(as_number(item), bins)))
    end as items
from own_items
