-- Rows to delete: those that the ledger has cut, and those of a rewritten or misread file whose very record
-- has just been read again.
with new_records as (
    select
        source,
        record_key
    from events
    where read_id > getvariable('settled_read_id')
),

superseded as (
    select
        events.rowid as row_no,
        events.*
    from events
    semi join ledger_reads on events.read_id = ledger_reads.read_id and ledger_reads.is_superseded
    where events.read_id <= getvariable('settled_read_id')
)

select
    events.rowid as row_no,
    events.tenant,
    events.subject
from events
inner join new_cuts on events.read_id = new_cuts.read_id and events.line >= new_cuts.kept_below

union all

select
    superseded.row_no,
    superseded.tenant,
    superseded.subject
from superseded
semi join new_records using (source, record_key)
