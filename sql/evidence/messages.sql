-- The messages that may be published.
with opened_messages as (
    select * replace (opened(text, tenant, subject) as text)
    from distinct_events
    where text is not null
    -- Two sources may hold one conversation.
    qualify row_number() over (
        partition by tenant, subject, message_key order by occurred_at, event_id, place
    ) = 1
)

select
    opened_messages.tenant,
    opened_messages.subject,
    coalesce(opened_messages.event_id, opened_messages.message_key) as id,
    opened_messages.episode,
    opened_messages.occurred_at as time,
    opened_messages.kind as role,
    opened_messages.text,
    opened_messages.place
from opened_messages
anti join revealing_messages using (tenant, subject, text)
