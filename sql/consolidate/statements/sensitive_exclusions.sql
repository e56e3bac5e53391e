-- One row for each statement and message that would show the value of a sensitive predicate in the clear.
-- skip if empty: unnest($concealed::varchar[])
-- then: no rows (tenant varchar, subject varchar)
with shown as (
    select
        tenant,
        subject,
        statement_key
    from revealing_notes
    where op = 'assert'
    union
    select
        said.tenant,
        said.subject,
        said.statement_key
    from made_statements as said
    semi join concealed_things as things
        on
            said.tenant = things.tenant
            and said.subject = things.subject
            and compared(said.entity, false) = things.entity_key
)

select
    *,
    'statement' as kind,
    'sensitive' as reason
from shown

union all by name

select
    tenant,
    subject,
    message_key,
    'message' as kind,
    'sensitive' as reason
from distinct_events
semi join revealing_messages using (tenant, subject, text)
