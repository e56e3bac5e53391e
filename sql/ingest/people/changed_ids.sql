-- One row for each of `id_pairs` of which the old id or the new has an erasure.
-- variables: erased_keys, secret
with keyed as (
    select
        subject,
        keyed_name($secret, tenant, subject, null) as new_key,
        case when old_subject is not null then keyed_name($secret, tenant, old_subject, null) end as old_key
    from id_pairs
),

erased as (
    select unnest($erased_keys::varchar[]) as subject_key
)

select *
from keyed
where old_key in (select erased.subject_key from erased) or new_key in (select erased.subject_key from erased)
order by old_key, new_key
