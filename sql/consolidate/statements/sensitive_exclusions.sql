-- One row for each statement and message that would show the value of a sensitive predicate in the clear.
-- variables: concealed
with things as (
    select
        tenant,
        subject,
        introduces
    from made_statements
    where introduces is not null and list_contains($concealed::varchar[], predicate)
),

shown as (
    select
        tenant,
        subject,
        statement_key
    from revealing_notes
    where op = 'assert'
    union
    -- A fact about a thing that a sensitive predicate introduced would show its name, or what it is.
    select
        said.tenant,
        said.subject,
        said.statement_key
    from made_statements as said
    semi join things
        on
            said.tenant = things.tenant
            and said.subject = things.subject
            and compared(said.entity, false) = compared(things.introduces, false)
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
