-- One row for each vote. Most events are alone in their episode, and vote for what they show.
select
    ballot_no,
    moment,
    choice_no,
    event_no,
    spelling_no
from eligible_observations
where is_alone and is_last

union all

select * from episode_votes

union all

select * from unnamed_votes

union all

select * from weighed_votes
