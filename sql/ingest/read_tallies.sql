-- One row for each read in `loaded_rows`. Each `found_N` says whether some record has the mapping's Nth path.
select
    read_id,
    count(*) as records,
    count(*) filter (where subject is null and problem is null) as skipped,
    -- Deleted rows may lack any field.
    bool_or(columns('^found_')) or bool_and(kind is not distinct from 'deleted')
from loaded_rows
group by read_id
