-- One row for each vote, with its value, time and episode, and whether it is in its ballot's window.
select
    votes.*,
    spellings.value_no,
    events.occurred_at,
    event_names.event_id,
    coalesce(event_names.episode, event_names.event_id) as episode_id,
    coalesce(events.episode_key, hash(votes.event_no, votes.choice_no)) as episode_key
from folded_votes as votes
inner join spellings using (spelling_no)
inner join numbered_events as events on votes.event_no = events.event_no and events.is_first_row
inner join event_names using (name_no)
