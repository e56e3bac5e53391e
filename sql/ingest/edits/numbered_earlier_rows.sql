-- One row for each of `earlier_rows`, numbered in the order of its file.
-- materialized
select
    *,
    row_number() over (order by file_id, line, place) as row_no
from earlier_rows
