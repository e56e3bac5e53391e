-- One row for each of `loaded_rows` that has a problem.
select
    read_id,
    line,
    problem as reason,
    tenant,
    subject
from loaded_rows
where problem is not null
