-- One row for each group: the subjects who share a value of the grouping predicate.
-- variables: group_by, min_group
select
    object as group_name,
    count(*) as group_size,
    group_size >= $min_group as is_shown
from own_facts
where predicate = $group_by
group by object
