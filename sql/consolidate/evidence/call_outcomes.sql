-- One row for each tool call, with how it ended and the tool that was called before it in its episode.
-- materialized
with copies as (
    select
        source,
        tenant,
        subject,
        episode,
        message_key,
        kind,
        occurred_at,
        event_id,
        place,
        call_key,
        -- A stored call has its own tool in this field.
        field_value(fields, 'call.previous') as tool,
        {
            'status': field_value(fields, 'call.status'),
            'error': field_value(fields, 'call.error'),
            'declined': field_value(fields, 'call.declined')
        } as outcome
    from round_events
    where kind in ('call', 'result')
),

-- Later requests repeat a call, with its result. A call has a `call_key` only while it lacks one.
steps as (
    select
        source,
        tenant,
        subject,
        episode,
        message_key,
        kind,
        min(occurred_at) as occurred_at,
        -- Ids that count up are in the order of their numbers.
        min((occurred_at, try_cast(event_id as hugeint), event_id, place, tool)) as turn,
        min(tool) as tool,
        -- Such a result came before the calls of its own instant.
        min(place) < 0 as is_early,
        case when count(call_key) = count(*) then min(call_key) end as call_key,
        arg_min(outcome, (occurred_at, outcome)) filter (where kind = 'result' or call_key is null) as outcome
    from copies
    group by source, tenant, subject, episode, message_key, kind
),

-- Ids repeat, so a result answers the latest calls that have its key.
timed_steps as (
    select
        *,
        max(case when kind = 'call' then occurred_at end) over (
            partition by source, tenant, subject, call_key order by occurred_at asc, is_early desc
        ) as called_at
    from steps
    where call_key is not null
),

-- Several calls of one key and one instant are answered in their order.
numbered_steps as (
    select
        *,
        row_number() over (
            partition by source, tenant, subject, call_key, called_at, kind order by turn, outcome
        ) as call_no
    from timed_steps
),

answers as (
    select
        source,
        tenant,
        subject,
        min(message_key) filter (where kind = 'call') as message_key,
        min(outcome) as outcome
    from numbered_steps
    group by source, tenant, subject, call_key, called_at, call_no
),

calls as (
    select
        steps.* replace (coalesce(steps.outcome, answers.outcome) as outcome),
        lag(steps.tool) over (
            partition by steps.source, steps.tenant, steps.subject, steps.episode order by steps.turn
        ) as previous_tool
    from steps
    left join answers using (source, tenant, subject, message_key)
    where steps.kind = 'call'
)

-- Where each request is an episode of its own, several show one call.
select
    source,
    tenant,
    subject,
    message_key,
    arg_min(outcome, (turn, episode)) as outcome,
    arg_min_null(previous_tool, (turn, episode)) as previous_tool
from calls
group by source, tenant, subject, message_key
