-- All that stands in the ballots: this round's votes, after the carried tallies.
select
    subject_no,
    topic_no,
    era,
    value_no,
    spelling_no,
    1 as weight,
    turn,
    occurred_at as first_at,
    occurred_at as last_at,
    episode_id,
    1 as recent_votes
from numbered_votes

union all by name

select * from carried_entries
