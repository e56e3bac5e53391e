-- One row for each record in `loaded_rows`, where a record gives many rows.
select
    read_id,
    line,
    bool_and(problem is null and (subject is null or kind is null)) as is_unused,
    bool_or(subject is null) as is_anonymous
from loaded_rows
group by read_id, line
