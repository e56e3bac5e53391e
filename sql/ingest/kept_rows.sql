-- One row for each of `loaded_rows` that is neither rejected nor skipped.
select *
from loaded_rows
where problem is null and subject is not null and kind is not null
