-- One row for each of `checked_rows` that is neither rejected nor skipped.
select *
from checked_rows
where problem is null and subject is not null and kind is not null
