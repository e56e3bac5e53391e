-- Put `new_edits` in the ledger. A missing record that is back needs no decision any more.
delete from edited_rows
using new_edits
where
    edited_rows.read_id = new_edits.read_id
    and edited_rows.line = new_edits.line
    and edited_rows.place is not distinct from new_edits.place
    and edited_rows.occurred_at = new_edits.occurred_at;

insert into edited_rows by name
select * from new_edits;
