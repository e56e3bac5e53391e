-- One row for each vote of events with neither an id nor an episode. Those equal in time and value are one.
-- skip if empty: numbered_events where episode_key is null and not has_id
-- then: no rows (ballot_no bigint, moment integer, choice_no integer, event_no integer, spelling_no integer)
select
    ballot_no,
    moment,
    min(choice_no) as choice_no,
    event_no,
    min(spelling_no) as spelling_no
from eligible_observations
where episode_key is null and not has_id and is_last
group by ballot_no, moment, event_no, value_no
