-- One row for each of `requesting_subjects` who has new or changed evidence, or one of the `due_keys`.
-- variables: due_keys, honoured_read_id, secret
with changed as (
    select
        tenant,
        subject
    from events
    where read_id > $honoured_read_id
    union
    select
        tenant,
        subject
    from stale_subjects
)

select requesting_subjects.*
from requesting_subjects
semi join changed using (tenant, subject)
union
select * from requesting_subjects
where list_contains($due_keys::varchar[], keyed_name($secret, tenant, nfc_normalize(subject), null))
