-- One row for each of `recorded_links` whose first record an erasure keeps out, and that is not yet on record.
-- variables: secret
with erased as (
    select
        recorded_links.tenant,
        recorded_links.alias,
        whole_erasures.subject_key
    from recorded_links
    inner join whole_erasures
        on keyed_name($secret, recorded_links.tenant, recorded_links.subject, null) = whole_erasures.subject_key
    where coalesce(recorded_links.first_at <= whole_erasures.cutoff, true)
),

keyed as (
    select distinct
        alias,
        subject_key,
        keyed_name($secret, tenant, alias, null) as alias_key
    from erased
)

select keyed.*
from keyed
anti join erased_links using (alias_key, subject_key)
order by alias_key, subject_key
