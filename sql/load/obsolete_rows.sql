-- Rows to delete: those that the ledger has cut, and those whose very record has just been read again, if their
-- file was misread or has been rewritten in place. A copy elsewhere may be dropped, so it replaces no good row.
with new_records as (
    select
        events.source,
        events.record_key,
        ledger_reads.path_key
    from events
    inner join ledger_reads using (read_id)
    where events.read_id > getvariable('settled_read_id')
),

superseded as (
    select
        events.rowid as row_no,
        events.*,
        ledger_reads.path_key,
        ledger_reads.is_outdated
    from events
    inner join ledger_reads using (read_id)
    where
        events.read_id <= getvariable('settled_read_id')
        and (ledger_reads.is_replaced or ledger_reads.is_outdated)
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
semi join new_records
    on
        superseded.source = new_records.source
        and superseded.record_key = new_records.record_key
        and (superseded.is_outdated or superseded.path_key = new_records.path_key)
