-- One row for each record to delete: those that the ledger has cut, the `removed_rows` of edited files, and those
-- that were misread and have just been read again from another file.
-- variables: settled_read_id
with stored as not materialized (
    select
        tenant,
        subject,
        read_id,
        line,
        place,
        occurred_at,
        record_key,
        source
    from events
)

select stored.* exclude (source)
from stored
inner join new_cuts on stored.read_id = new_cuts.read_id and stored.line >= new_cuts.kept_below

union all

select stored.* exclude (source)
from stored
semi join removed_rows
    on
        stored.read_id = removed_rows.read_id
        and stored.line = removed_rows.line
        and stored.place is not distinct from removed_rows.place
        and stored.occurred_at = removed_rows.occurred_at

union all

select stored.* exclude (source)
from stored
semi join ledger_reads on stored.read_id = ledger_reads.read_id and ledger_reads.is_outdated
semi join stored as fresh
    on stored.source = fresh.source and stored.record_key = fresh.record_key and fresh.read_id > $settled_read_id
where stored.read_id <= $settled_read_id
