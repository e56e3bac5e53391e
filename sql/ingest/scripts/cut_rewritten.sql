-- In the `replacing_sources`, a file's earlier content stops counting once its new content has been read.
update reads
set kept_below = 0
where kept_below is distinct from 0 and file_id in (
    select earlier.file_id
    from files as earlier
    semi join replacing_sources using (source)
    inner join files as later on earlier.source = later.source and earlier.path_key = later.path_key
    inner join reads as done on later.file_id = done.file_id
    where earlier.is_replaced and not later.is_replaced and done.kept_below is distinct from 0
);
