-- One row for each record to delete: those that the ledger has cut, and those that have just been read again,
-- if their file was misread or has been rewritten in place. A copy elsewhere may be dropped, so it replaces none.
-- variables: settled_read_id
with new_records as (
    select
        events.source,
        events.record_key,
        ledger_reads.path_key
    from events
    inner join ledger_reads using (read_id)
    where events.read_id > $settled_read_id
),

superseded as (
    select
        events.*,
        ledger_reads.path_key,
        ledger_reads.is_outdated
    from events
    inner join ledger_reads using (read_id)
    where events.read_id <= $settled_read_id and (ledger_reads.is_replaced or ledger_reads.is_outdated)
)

select
    events.tenant,
    events.subject,
    events.read_id,
    events.line,
    events.record_key
from events
inner join new_cuts on events.read_id = new_cuts.read_id and events.line >= new_cuts.kept_below

union all

select
    superseded.tenant,
    superseded.subject,
    superseded.read_id,
    superseded.line,
    superseded.record_key
from superseded
semi join new_records
    on
        superseded.source = new_records.source
        and superseded.record_key = new_records.record_key
        and (superseded.is_outdated or superseded.path_key = new_records.path_key)
