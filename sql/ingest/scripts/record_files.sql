-- Put `changed_files` in the ledger.
delete from files
where file_id in (select changed_files.file_id from changed_files);

insert into files by name
select * exclude (first_at, last_at, is_checked)
from changed_files;
