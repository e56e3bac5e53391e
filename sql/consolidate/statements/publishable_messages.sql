-- One row for each message that may be published. A user's message `is_quotable` once it has been read as their own,
-- sincere words. `fact_ids` are the facts that it stated: a reader quotes it only while all of them hold.
with messages as (
    select *
    from distinct_events
    where text is not null
    -- Two sources may hold one conversation.
    qualify row_number() over (
        partition by tenant, subject, message_key order by occurred_at, event_id, place
    ) = 1
),

stated as (
    select
        tenant,
        subject,
        message_key,
        list_sort(list(distinct plain_fact_id(tenant, subject, entity, predicate, value))) as fact_ids
    from owned_statements
    where op = 'assert' and message_key is not null and not is_stand_in(value)
    group by tenant, subject, message_key
),

read_conversations as (
    select distinct
        tenant,
        subject,
        conversation
    from extractions
),

borrowed as (
    select distinct
        tenant,
        subject,
        message_key
    from claims
    where op = 'unquotable'
)

select
    messages.tenant,
    messages.subject,
    coalesce(messages.event_id, messages.message_key) as id,
    messages.episode,
    messages.occurred_at as time,
    messages.kind as role,
    messages.text,
    messages.place,
    messages.kind = 'user' and read_conversations.conversation is not null and borrowed.message_key is null
        as is_quotable,
    coalesce(stated.fact_ids, []) as fact_ids,
    sources.timezone
from messages
left join sources using (source)
left join stated using (tenant, subject, message_key)
left join borrowed using (tenant, subject, message_key)
left join read_conversations
    on
        messages.tenant = read_conversations.tenant
        and messages.subject = read_conversations.subject
        and coalesce(messages.episode, messages.message_key) = read_conversations.conversation
anti join revealing_messages
    on
        messages.tenant = revealing_messages.tenant
        and messages.subject = revealing_messages.subject
        and messages.text = revealing_messages.text
anti join unpublished_messages
    on
        messages.tenant = unpublished_messages.tenant
        and messages.subject = unpublished_messages.subject
        and messages.message_key = unpublished_messages.message_key
