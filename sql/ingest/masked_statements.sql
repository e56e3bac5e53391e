-- One row for each of `loaded_rows`, with `masked_objects` in the place of what it says. A mask must not become a
-- fact, so a statement of nothing else is rejected.
select
    loaded_rows.* replace (
        coalesce(masked_objects.masked, loaded_rows.object) as object,
        case
            when loaded_rows.problem is not null or loaded_rows.subject is null then loaded_rows.problem
            when masked_objects.is_whole then 'the object is masked as a whole'
        end as problem
    )
from loaded_rows
left join masked_objects using (object)
order by loaded_rows.read_id, loaded_rows.line
