-- One row for each of `held_rows`, with `masked_objects` in the place of what it says. A mask must not become a
-- fact, so a statement of nothing else is rejected.
select
    held_rows.* replace (
        coalesce(masked_objects.masked, held_rows.object) as object,
        case
            when held_rows.problem is not null or held_rows.subject is null then held_rows.problem
            when masked_objects.is_whole then 'the object is masked as a whole'
        end as problem
    )
from held_rows
left join masked_objects using (object)
order by held_rows.read_id, held_rows.line
