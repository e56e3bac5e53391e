-- One row for each file of the `compared_reads` that may have a record in common with the `fresh_rows`.
select file_id
from compared_rows
semi join fresh_rows using (path_key, record_key)
union
select file_id
from compared_rows
semi join fresh_rows using (path_key, id_key)
union
select file_id
from compared_rows
semi join fresh_rows using (path_key, subject_key, occurred_at)
