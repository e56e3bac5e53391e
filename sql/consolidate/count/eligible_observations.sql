-- One row for each observation that may vote, in numbers: not an echo of memory, and not erased.
with seen as (
    select
        ballot_of(readings.topic_no, events.subject_no) as ballot_no,
        readings.is_many,
        readings.value_no,
        readings.spelling_no,
        readings.choice_no,
        events.event_no,
        events.moment,
        events.occurred_at,
        events.has_id,
        events.episode_key,
        events.is_call
    from numbered_events as events
    inner join numbered_readings as readings on events.set_no = readings.set_no
)

select seen.*
from seen
anti join silenced_values
    on
        seen.ballot_no = silenced_values.ballot_no
        and seen.value_no = silenced_values.value_no
        and seen.episode_key = silenced_values.episode_key
        and seen.is_call
anti join erased_ballots
    on
        seen.ballot_no = erased_ballots.ballot_no
        and seen.occurred_at <= erased_ballots.cutoff
        and seen.value_no = coalesce(erased_ballots.value_no, seen.value_no)
