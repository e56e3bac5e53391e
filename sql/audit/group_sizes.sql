-- A group is the subjects who share a value of the grouping predicate.
select
    object as group_name,
    count(*) as group_size,
    group_size >= getvariable('min_group') as is_shown
from own_facts
where predicate = getvariable('group_by')
group by object
