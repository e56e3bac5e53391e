-- One row for each message that a rewritten shard holds, and whether it still has all the text that it had.
-- materialized
with messages as (
    select * from events
    where kind in ('user', 'assistant')
),

cut as (
    select distinct
        tenant,
        subject,
        message_key
    from old_events
    semi join matching_erasures using (tenant, subject)
    anti join messages using (tenant, subject, message_key, text)
    where old_events.text is not null
)

select
    tenant,
    subject,
    message_key,
    min(messages.occurred_at) as occurred_at,
    count(messages.text) > 0 and count(cut.message_key) = 0 as has_text
from messages
left join cut using (tenant, subject, message_key)
group by tenant, subject, message_key
