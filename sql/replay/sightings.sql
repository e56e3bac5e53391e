-- The observations that may vote, in numbers: not echoes of memory, and not erased.
with silent_calls as (
    select distinct
        subjects.subject_no,
        topics.topic_no,
        spellings.value_no,
        echoes.episode
    from echoes
    inner join subjects on echoes.tenant = subjects.tenant and echoes.subject = subjects.subject
    inner join topics on echoes.predicate = topics.predicate and topics.is_voted
    inner join spellings on echoes.value = spellings.value
),

cutoffs as (
    select
        subjects.subject_no,
        topics.topic_no,
        erased.cutoff
    from erased_predicates as erased
    inner join subjects on erased.tenant = subjects.tenant and erased.subject = subjects.subject
    inner join topics on erased.predicate = topics.predicate
),

seen as (
    select
        subjects.subject_no,
        readings.topic_no,
        readings.is_many,
        readings.value_no,
        readings.spelling_no,
        readings.choice_no,
        events.occurred_at,
        events.event_id,
        events.episode,
        events.place,
        case when events.kind = 'call' then events.episode end as call_episode,
        coalesce(events.episode_key, events.event_key) as episode_key
    from distinct_events as events
    inner join subjects on events.tenant = subjects.tenant and events.subject = subjects.subject
    inner join numbered_readings as readings on events.fields = readings.fields
    where events.kind in ('event', 'call')
)

select seen.* exclude (call_episode)
from seen
anti join silent_calls
    on
        seen.subject_no = silent_calls.subject_no
        and seen.topic_no = silent_calls.topic_no
        and seen.value_no = silent_calls.value_no
        and seen.call_episode = silent_calls.episode
anti join cutoffs
    on
        seen.subject_no = cutoffs.subject_no
        and seen.topic_no = cutoffs.topic_no
        and seen.occurred_at <= cutoffs.cutoff
