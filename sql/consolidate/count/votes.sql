-- One row for each vote. An event with an id and no episode is an episode of its own.
select
    ballot_no,
    moment,
    choice_no,
    event_no,
    spelling_no
from eligible_observations
where episode_key is null and has_id and is_last

union all

select * from episode_votes

union all

select * from unnamed_votes

union all

select * from weighed_votes
