-- One row for each value that a set of fields shows for a predicate and context, with how many items show it.
-- materialized
-- skip if empty: round_events where kind in ('event', 'call')
-- then: no rows (set_no integer, predicate varchar, entity varchar, value varchar, spelling varchar,
--   item_count bigint, item_no bigint)
with items as (
    select
        shown_items.set_no,
        predicate,
        shown_items.entity,
        rules.is_many,
        rules.vote,
        rules.aliases,
        rules.is_case_sensitive,
        unnest(shown_items.items) as item,
        generate_subscripts(shown_items.items, 1) * if(rules.vote = 'first', -1, 1) as item_no
    from shown_items
    inner join rules using (predicate)
),

spelled_items as (
    select
        *,
        spelled(item, aliases, is_case_sensitive) as spelling
    from items
    where trimmed(item) is not null
    -- Of a list, a single-valued predicate takes the last item, or the first.
    qualify
        is_many or vote not in ('last', 'first')
        or item_no = max(item_no) over (partition by set_no, predicate, entity)
)

select
    set_no,
    predicate,
    entity,
    compared(spelling, is_case_sensitive) as value,
    min(spelling) as spelling,
    count(*) as item_count,
    max(item_no) as item_no
from spelled_items
group by set_no, predicate, entity, value
