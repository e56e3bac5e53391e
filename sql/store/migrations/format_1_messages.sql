-- One row for each user's message in a format 1 shard. Claims and replies belonged to a text, by its `text_key`.
select
    tenant,
    subject,
    message_key,
    min(text_key) as text_key
from format_1_event_rows
where kind = 'user'
group by tenant, subject, message_key
