-- One row for each read that the ledger has cut short since the shard last followed it.
-- materialized
select
    read_id,
    kept_below
from ledger_reads
where kept_below is not null
except
select
    read_id,
    kept_below
from cuts
