-- One row for each name that finds a record of the episode among `chosen_events` in a fork, also a later one.
-- variables: episode
with own as (
    select * from chosen_events
    where episode = $episode and copy_key is not null
),

-- These share an id and a time with one of them, and are no copies.
namesakes as (
    select * from chosen_events
    anti join own
        on
            (chosen_events.copy_key, chosen_events.occurred_at, chosen_events.kind, chosen_events.text)
            is not distinct from (own.copy_key, own.occurred_at, own.kind, own.text)
)

select distinct copy_names(copy_key, occurred_at, own.kind, own.text)[if(namesakes.kind is null, 1, 2)] as name
from own
left join namesakes using (copy_key, occurred_at)
