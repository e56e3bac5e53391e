-- One row for each of `checked_rows` that has a problem.
select
    read_id,
    line,
    problem as reason,
    tenant,
    subject
from checked_rows
where problem is not null
