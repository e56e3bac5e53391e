-- One row. Whether a row that has not been counted yet has a subject that is not in NFC, or marks a deletion.
-- variables: counted_read_id
select
    count(*) filter (where subject != nfc_normalize(subject)) > 0 as has_unnormalized_ids,
    count(*) filter (where kind = 'deleted') > 0 as has_deletions
from events
where read_id > $counted_read_id and (kind = 'deleted' or strlen(subject) != length(subject))
