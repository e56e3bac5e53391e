-- Rejects go when their lines have been read again, overwritten or dropped.
delete from rejected_lines
using reads, files
where
    rejected_lines.read_id = reads.read_id
    and reads.file_id = files.file_id
    and (files.is_replaced or files.is_dropped or rejected_lines.line >= reads.kept_below);
