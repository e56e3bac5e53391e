-- One row for each statement and message of a subject who has asked to forget something, numbered in the order in
-- which they were said. A statement's `words` include its predicate, its topics and whom it is about.
-- materialized
with texts as (
    select
        tenant,
        subject,
        statement_key,
        message_key,
        op,
        entity,
        role,
        predicate,
        object,
        quote,
        episode,
        occurred_at,
        place,
        event_id,
        claim_no,
        list_concat(words_in(concat_ws(' ', object, spelling, entity, role)), [predicate], split(topics, ' ')) as words
    from owned_statements
    semi join forget_requests using (tenant, subject)
    where not is_stand_in(object)

    union all by name

    select
        tenant,
        subject,
        request_key as statement_key,
        op,
        occurred_at
    from forget_requests
    where message_key is null

    union all by name

    select
        tenant,
        subject,
        message_key,
        kind,
        text,
        episode,
        occurred_at,
        place,
        event_id,
        words_in(text) as words
    from distinct_events
    semi join forget_requests using (tenant, subject)
    where kind in ('user', 'assistant')
),

numbered as (
    select
        *,
        -- A message comes after its own statements.
        row_number() over (
            order by tenant, subject, occurred_at, place, event_id, message_key, claim_no nulls last, statement_key
        ) as text_no
    from texts
)

select
    *,
    -- An agent's message shares the number of the user's message before it, and so do that message's statements.
    count(*) filter (where kind = 'user') over (partition by tenant, subject, episode order by text_no)
    + (kind is null)::integer as turn_no
from numbered
