-- `loaded` with the hashes that find repeats and continued episodes without reading text.
select
    *,
    event_key_of(
        source, tenant, subject, coalesce(message_key, event_id), episode, occurred_at, fields
    ) as event_key,
    episode_key_of(tenant, subject, episode) as episode_key
from loaded
