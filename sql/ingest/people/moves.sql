-- One row for each read and id whose rows lie under someone else than their person. An id that `linked_ids` lacks
-- is its own person, in NFC.
-- variables: shards
with held as (
    select distinct
        read_id,
        tenant,
        subject,
        logged_as
    from events
),

placed as (
    select
        held.*,
        coalesce(linked_ids.subject, nfc_normalize(coalesce(held.logged_as, held.subject))) as person
    from held
    left join linked_ids
        on
            held.tenant = linked_ids.tenant
            and nfc_normalize(coalesce(held.logged_as, held.subject)) = linked_ids.alias
)

select
    *,
    shard_of(tenant, person, $shards)::integer as shard
from placed
where person != subject
