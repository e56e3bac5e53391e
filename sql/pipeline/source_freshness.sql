-- One row for a source: its newest event by the ledger, and the reads that go on past `as_of`, which the ledger
-- cannot speak for.
-- variables: as_of, source
select
    max(reads.last_at) filter (where reads.last_at <= $as_of) as newest_at,
    list(reads.read_id) filter (where reads.first_at <= $as_of and reads.last_at > $as_of) as open_reads
from reads
inner join files using (file_id)
where files.source = $source and reads.kept_below is distinct from 0
