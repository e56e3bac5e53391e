-- One row. Whether a row that has not been counted yet has a subject that is not in NFC.
-- variables: counted_read_id
select exists(
    select 1 from events
    where read_id > $counted_read_id and strlen(subject) != length(subject) and subject != nfc_normalize(subject)
) as has_unnormalized_ids
