-- One row for each message of `owed_conversations` whose text is stored, in the order in which they were sent.
-- materialized
with messages as (
    select conversation_messages.*
    from conversation_messages
    semi join owed_conversations using (tenant, subject, conversation)
    where conversation_messages.text is not null
    qualify row_number() over (
        partition by tenant, subject, conversation, message_key order by occurred_at, event_id, place, text, source
    ) = 1
)

select
    dense_rank() over (order by tenant, subject, conversation) as conversation_no,
    tenant,
    subject,
    conversation,
    source,
    message_key,
    kind as role,
    epoch_us(occurred_at) as microseconds,
    text
from messages
order by tenant, subject, conversation, occurred_at, place, event_id, message_key
