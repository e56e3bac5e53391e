-- One row for each id, their own or an alias, of the people of whom a part is erased.
with erased as (
    select * from matching_erasures
    where predicate is not null
)

select subject from erased
union
select linked_ids.alias as subject
from linked_ids
semi join erased using (tenant, subject)
