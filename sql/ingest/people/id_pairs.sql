-- One row for each subject of `new_ids`, and each id that the same records give under an earlier subject field.
-- materialized
select distinct
    new_ids.tenant,
    new_ids.subject,
    old_ids.subject as old_subject
from new_ids
left join old_ids
    on
        new_ids.read_id = old_ids.read_id
        and new_ids.line = old_ids.line
        and new_ids.place is not distinct from old_ids.place
        and new_ids.occurred_at = old_ids.occurred_at
-- A record with only an alias has no subject, and so has the mark of a deleted row.
where new_ids.alias is distinct from new_ids.subject and new_ids.subject != ''
