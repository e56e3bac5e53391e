-- One row for each of the `people` at hand and each key by which a decision may name them. Ids are compared in NFC.
-- variables: secret
with names as (
    select
        tenant,
        subject,
        unnest(list_distinct([subject, nfc_normalize(subject)])) as name
    from people
)

select
    tenant,
    subject,
    keyed_name($secret, tenant, name, null) as subject_key
from names
