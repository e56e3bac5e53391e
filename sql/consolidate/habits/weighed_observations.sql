-- One row for each observation that may vote, of the predicates whose `vote` is not `last`. The amounts that these
-- give are spellings too, so this cannot wait for spellings to be numbered, as `eligible_observations` does.
with echoed as (
    select
        *,
        episode_key_of(tenant, subject, episode) as episode_key
    from echoes
),

erased as (
    select
        subjects.subject_no,
        withheld_values.*
    from withheld_values
    inner join subjects using (tenant, subject)
)

select
    ballot_of(readings.topic_no, events.subject_no) as ballot_no,
    case
        when events.episode_key is not null then events.episode_key
        -- Without an id or an episode, observations equal in time and value are one, unless whole records count.
        when readings.vote = 'first' then hash(events.event_no, readings.value_no)
        else hash(events.row_no)
    end as episode_key,
    readings.vote,
    readings.value_no,
    readings.spelling_no,
    readings.amount,
    {
        'occurred_at': events.occurred_at,
        'has_id': events.has_id,
        'moment': events.moment,
        'choice_no': readings.choice_no,
        'event_no': events.event_no
    } as place
from (select
    *,
    row_number() over () as row_no
from numbered_events) as events
inner join weighed_readings as readings on events.set_no = readings.set_no
anti join echoed
    on
        events.episode_key = echoed.episode_key
        and readings.predicate = echoed.predicate
        and readings.value = echoed.value
        and coalesce(echoed.context = compared(readings.entity, false), echoed.context is null)
        and events.is_call
anti join erased
    on
        events.subject_no = erased.subject_no
        and readings.predicate = erased.predicate
        and events.occurred_at <= erased.cutoff
        and readings.value = coalesce(erased.value, readings.value)
