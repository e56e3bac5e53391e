-- One row for each text that yielded, or that repeats, one of the `concealed_values` or `revealing_notes`.
-- materialized
-- skip if empty: unnest($concealed::varchar[])
-- then: no rows (tenant varchar, subject varchar, text varchar)
with wordings as (
    select
        tenant,
        subject,
        message_key,
        case when is_value then wording end as wording
    from concealed_values
    union
    select
        tenant,
        subject,
        message_key,
        null as wording
    from revealing_notes
)

select distinct
    messages.tenant,
    messages.subject,
    messages.text
from distinct_events as messages
inner join wordings using (tenant, subject)
where
    messages.text is not null
    and (messages.message_key = wordings.message_key or shows(messages.text, wordings.wording))
