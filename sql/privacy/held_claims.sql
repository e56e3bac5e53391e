-- One row for each claim of these events, by the extractor that their source has now.
with messages as (
    select distinct
        round_events.tenant,
        round_events.subject,
        round_events.message_key,
        sources.extractor
    from round_events
    inner join sources using (source)
    where round_events.kind = 'user'
    qualify row_number() over (
        partition by round_events.tenant, round_events.subject, round_events.message_key order by sources.extractor
    ) = 1
)

select claims.*
from claims
semi join messages using (tenant, subject, message_key, extractor)
order by claims.claim_no
