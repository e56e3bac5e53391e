-- One row for each of the `people` at hand and each key by which a decision may name them. Ids are compared in NFC,
-- and earlier releases hashed an id as it was typed.
-- variables: secret
-- materialized
with names as (
    select
        tenant,
        subject,
        unnest(list_distinct([subject, nfc_normalize(subject)])) as name
    from people
    union all
    select
        tenant,
        subject,
        name
    from decomposed_people
    where name not in (subject, nfc_normalize(subject))
)

select
    tenant,
    subject,
    keyed_name($secret, tenant, name, null) as subject_key
from names
