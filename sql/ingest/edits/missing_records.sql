-- One row for each file or database with stored records that an edit has left out, and no one has decided on.
select
    files.source,
    files.path as file,
    count(distinct row(edited_rows.read_id, edited_rows.line)) as records,
    min(edited_rows.line) as first_line,
    max(edited_rows.line) as last_line,
    min(edited_rows.occurred_at) as first_at,
    max(edited_rows.occurred_at) as last_at,
    list(distinct edited_rows.read_id) as read_ids
from edited_rows
inner join reads using (read_id)
inner join files using (file_id)
semi join sources using (source)
where not edited_rows.is_removed and coalesce(edited_rows.line < reads.kept_below, true)
group by files.source, files.path
order by files.source, files.path
