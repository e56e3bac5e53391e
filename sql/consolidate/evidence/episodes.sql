-- One row for each episode. Without a mapped episode, each event is one.
select
    tenant,
    subject,
    episode_id_of(episode, event_id, occurred_at) as episode_id,
    min(occurred_at)::date as day,
    min(occurred_at) as started_at,
    max(occurred_at) as ended_at,
    count(distinct event_key) as event_count,
    list_sort(list(distinct source)) as sources
from distinct_events
group by
    tenant,
    subject,
    episode_id,
    case when episode is null then event_key end
