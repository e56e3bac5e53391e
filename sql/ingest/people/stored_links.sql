-- One row for each alias and subject that a stored record of a configured source shows together, in NFC.
with links as (
    select
        tenant,
        alias,
        coalesce(logged_as, subject) as subject,
        min(occurred_at) as first_at
    from events
    semi join sources using (source)
    where alias is not null and kind != 'deleted'
    group by all
)

select * replace (nfc_normalize(alias) as alias, nfc_normalize(subject) as subject)
from links
where nfc_normalize(links.alias) != nfc_normalize(links.subject)
