-- One row for each file in the ledger, with the span of its events and whether its rejects have been dealt with.
select
    files.*,
    min(reads.first_at) as first_at,
    max(reads.last_at) as last_at,
    bool_and(reads.is_checked) as is_checked
from files
inner join reads using (file_id)
group by all
order by files.file_id
