-- One row for each subject with a fresh event that may be within the `episode_gap` of one that was counted before.
-- It may then lengthen an episode, or join two.
-- variables: voted_as_of, voted_read_id
-- skip if empty: sources where gap_microseconds is not null
-- then: no rows (tenant varchar, subject varchar)
with reaches as (
    select
        fresh_events.tenant,
        fresh_events.subject,
        min(fresh_events.occurred_at - to_microseconds(sources.gap_microseconds)) as since
    from fresh_events
    inner join sources using (source)
    where sources.gap_microseconds is not null
    group by fresh_events.tenant, fresh_events.subject
)

select
    events.tenant,
    events.subject
from events
semi join reaches
    on events.tenant = reaches.tenant and events.subject = reaches.subject and events.occurred_at >= reaches.since
where events.read_id <= $voted_read_id and events.occurred_at <= $voted_as_of
