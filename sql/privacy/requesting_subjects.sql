-- One row for each subject who has asked, in a message, to have something forgotten. The message may be gone.
-- variables: secret
-- materialized
with standing as (
    select * from chat_requests
    where not is_dismissed and len(message_keys) + len(searches) > 0
)

select
    tenant,
    subject
from main.claims
where op in ('forget', 'withhold')
union
select
    tenant,
    subject
from (
    select distinct
        events.tenant,
        events.subject
    from events
    where exists (select 1 from standing)
) as everyone
where keyed_name($secret, tenant, nfc_normalize(subject), null) in (select standing.subject_key from standing)
