-- One row for each message that a request to forget keeps from being published: the request, what gave a withheld
-- fact, what has the request's words, and the agent's answer to any of these.
with messages as (
    select
        *,
        -- An agent's message shares the number of the user's message before it.
        count(*) filter (where kind = 'user') over (
            partition by tenant, subject, episode order by occurred_at, place, event_id, message_key
        ) as turn_no
    from distinct_events
    where kind in ('user', 'assistant')
),

named as (
    select
        messages.tenant,
        messages.subject,
        messages.message_key
    from messages
    inner join forget_requests as request using (tenant, subject)
    left join message_gists as asked on request.object = asked.text
    left join message_gists as said on messages.text = said.text
    where
        messages.message_key in (request.message_key, request.meant_message_key)
        or (
            (
                messages.occurred_at < request.covers_before
                or (messages.occurred_at, messages.place) < (request.occurred_at, request.place)
            )
            and (request.object = '*' or is_about(said.gist, request.predicate, asked.topic))
        )
    union
    select
        tenant,
        subject,
        message_key
    from withheld_utterances
),

turns as (
    select messages.* from messages
    semi join named using (tenant, subject, message_key)
)

select distinct
    messages.tenant,
    messages.subject,
    messages.message_key
from messages
inner join turns using (tenant, subject, turn_no)
where
    messages.message_key = turns.message_key
    or (messages.episode = turns.episode and messages.kind = 'assistant')
