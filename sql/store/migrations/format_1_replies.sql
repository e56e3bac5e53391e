-- One row for each message of a format 1 store whose text has a cached reply: the newest, which was in use.
with newest as (
    select * from format_1_reply_rows
    qualify row_number() over (partition by text_key order by row_no desc) = 1
)

select
    messages.* exclude (text_key),
    'format 1' as prompt_key,
    opened(newest.reply, '', text_key) as reply
from newest
inner join format_1_messages as messages using (text_key)
