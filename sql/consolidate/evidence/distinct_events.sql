-- One row for each event. In a source with an `episode_gap`, one without an episode joins that of the subject's
-- event before it, if that is near enough. Such an episode is named by the time of its first event.
-- skip if empty: sources where gap_microseconds is not null
-- then: from distinct_records
with named as (
    select
        events.*,
        case
            when events.episode is not null then events.episode
            when sources.gap_microseconds is not null
                then episode_id_of(null, null, coalesce(gap_episodes.started_at, events.occurred_at))
        end as name
    from distinct_records as events
    left join sources using (source)
    left join gap_episodes
        on
            hash(events.kind, source, events.tenant, events.subject) = gap_episodes.stream
            and events.occurred_at = gap_episodes.occurred_at
)

select
    * exclude (name)
    replace (name as episode, coalesce(episode_key, episode_key_of(tenant, subject, name)) as episode_key)
from named
