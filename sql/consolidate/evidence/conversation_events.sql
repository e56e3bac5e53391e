-- One row for each event of a conversation, at its first time, and under one session if a fork copied it.
-- A call's `fields` have its outcome and the tool before it.
-- materialized
with first_showings as (
    select round_events.*
    from round_events
    anti join repeated_keys on round_events.event_key = repeated_keys.event_key
    where message_key is not null

    union all

    select round_events.*
    from round_events
    semi join repeated_keys on round_events.event_key = repeated_keys.event_key
    where message_key is not null
    qualify row_number() over (
        partition by source, tenant, subject, message_key
        order by occurred_at, event_id, place, episode, fields_json(fields), text
    ) = 1
),

forked_records as (
    select
        copy_key,
        occurred_at
    from round_events
    where copy_key is not null
    group by tenant, subject, copy_key, occurred_at
    having min(episode) != max(episode)
),

-- Nothing tells the original from its copy, so the session whose name sorts first keeps it.
forked_copies as (
    select
        source,
        tenant,
        subject,
        message_key
    from round_events
    semi join forked_records using (copy_key, occurred_at)
    -- Requests that name no episode share a call's key.
    qualify min(episode) over (partition by source, tenant, subject, message_key) != min(episode) over (
        partition by source, tenant, subject, copy_key, occurred_at, kind, text, fields
    )
)

select
    first_showings.* replace (
        case
            when first_showings.kind = 'call'
                then cast_to_type(struct_update(
                    first_showings.fields,
                    "call.status" := call_outcomes.outcome.status,  -- noqa: RF05
                    "call.error" := call_outcomes.outcome.error,  -- noqa: RF05
                    "call.declined" := call_outcomes.outcome.declined,  -- noqa: RF05
                    "call.previous" := call_outcomes.previous_tool  -- noqa: RF05
                ), first_showings.fields)
            else first_showings.fields
        end as fields
    )
from first_showings
anti join forked_copies using (source, tenant, subject, message_key)
left join call_outcomes using (source, tenant, subject, message_key)
