-- One row for each reason for which evidence on the predicate is left out, with how many episodes that concerns.
-- It names no value.
-- variables: predicate
-- skip if empty: exclusions
-- then: no rows (reason varchar, episodes bigint, last_time timestamptz)
with left_out as (
    select
        exclusions.reason,
        episode_id_of(said.episode, said.event_id, said.occurred_at) as episode,
        said.occurred_at
    from exclusions
    inner join owned_statements as said using (statement_key)
    where said.predicate = $predicate and said.op = 'assert'

    union all

    select
        exclusions.reason,
        observations.episode_id as episode,
        observations.occurred_at
    from exclusions
    inner join observations using (predicate)
    where
        exclusions.kind = 'votes'
        and observations.predicate = $predicate
        and coalesce(exclusions.value = observations.value, true)
        and coalesce(exclusions.context = compared(observations.entity, false), exclusions.context is null)
        and (
            observations.occurred_at <= exclusions.cutoff
            or (exclusions.episode = observations.episode and observations.kind = 'call')
        )
)

select
    reason,
    count(distinct episode) as episodes,
    max(occurred_at) as last_time
from left_out
group by reason
order by reason
