-- One row for each message that may be published.
with messages as (
    select *
    from distinct_events
    where text is not null
    -- Two sources may hold one conversation.
    qualify row_number() over (
        partition by tenant, subject, message_key order by occurred_at, event_id, place
    ) = 1
)

select
    messages.tenant,
    messages.subject,
    coalesce(messages.event_id, messages.message_key) as id,
    messages.episode,
    messages.occurred_at as time,
    messages.kind as role,
    messages.text,
    messages.place
from messages
anti join revealing_messages using (tenant, subject, text)
anti join unpublished_messages using (tenant, subject, message_key)
