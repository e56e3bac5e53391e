-- One row for each read, with what a shard needs to know of it.
with newest as (
    select
        files.source,
        arg_max(files.mapping, reads.read_id) as mapping,
        arg_max(files.field_paths, reads.read_id) as field_paths
    from reads
    inner join files using (file_id)
    where reads.kept_below is distinct from 0
    group by files.source
)

select
    reads.read_id,
    reads.kept_below,
    coalesce(reads.kept_below is distinct from 0 and (
        files.mapping != newest.mapping or not list_has_all(files.field_paths, newest.field_paths)
    ), false) as is_outdated
from reads
inner join files using (file_id)
left join newest on files.source = newest.source
