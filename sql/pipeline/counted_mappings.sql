-- One row for each mapping under which rows of a source were read that still count.
select
    files.source,
    files.mapping,
    min(files.path) as path,
    list(reads.read_id) as read_ids
from reads
inner join files using (file_id)
where reads.kept_below is distinct from 0 and reads.first_at is not null
group by files.source, files.mapping
order by files.source, files.mapping
