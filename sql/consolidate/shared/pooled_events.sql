-- One row for each of `pooled_votes`, as an event of the subject `*`. Its `place` numbers the subject who voted.
-- materialized
select * from no_events

union all by name

select
    tenant,
    '*' as subject,
    'event' as kind,
    occurred_at,
    event_id,
    (dense_rank() over (partition by tenant order by pooled_votes.subject))::integer as place,
    episode_id || ' (subject ' || place || ')' as episode,
    hash(tenant, pooled_votes.subject, occurred_at, turn) as episode_key,
    { 'value': to_json(spelling)::varchar, 'context': to_json(entity)::varchar, ' source': predicate } as fields
from pooled_votes
