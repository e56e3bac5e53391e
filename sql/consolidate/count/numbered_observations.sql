-- One row for each observation, in numbers.
select
    ballot_of(readings.topic_no, events.subject_no) as ballot_no,
    readings.* exclude (set_no, topic_no),
    events.event_no,
    events.name_no,
    events.instant,
    events.moment,
    events.occurred_at,
    events.has_id,
    events.episode_key,
    events.is_alone,
    events.is_call
from numbered_events as events
inner join numbered_readings as readings on events.set_no = readings.set_no
