-- One row for each of `old_events`, without the text of messages first seen before `expired_before`, and without the
-- lines of injected memory that quote such a message or are as old.
-- variables: expired_before
with expired_copies as (
    select
        tenant,
        subject,
        message_key,
        text
    from old_events
    where kind in ('user', 'assistant') and occurred_at < $expired_before::timestamptz
),

expired as (
    select distinct * exclude (text) from expired_copies
),

quoting as (
    select distinct
        quotations.tenant,
        quotations.subject,
        quotations.message_key
    from old_events as quotations
    left join expired_copies
        on
            quotations.tenant = expired_copies.tenant
            and quotations.subject = expired_copies.subject
            and contains(expired_copies.text, quotations.object)
    where
        $expired_before::timestamptz is not null
        and quotations.kind = 'memory'
        and quotations.predicate = 'quotation'
        and (quotations.occurred_at < $expired_before::timestamptz or expired_copies.text is not null)
)

select old_events.* replace (case when expired.message_key is null then old_events.text end as text)
from old_events
anti join quoting using (tenant, subject, message_key)
left join expired using (tenant, subject, message_key)
