-- One row for each field whose values each hold a few records of one subject and one day, the coarsest first.
with by_value as (
    select
        path,
        value,
        count(*) as records,
        min(subject) as subject,
        min(subject) = max(subject) as is_one_subjects,
        max(occurred_at) - min(occurred_at) <= interval 1 day as is_brief
    from sampled_cells
    group by path, value
)

select path
from by_value
group by path
having
    sum(records) >= 0.9 * (select count(*) from sampled_records)
    and sum(records) >= 1.5 * count(*)
    and count(*) >= 2 * count(distinct subject)
    and avg((is_one_subjects and is_brief)::integer) filter (where records > 1) >= 0.95
order by count(*), path
