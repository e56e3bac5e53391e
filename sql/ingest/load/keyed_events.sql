-- One row for each of `sealed_events`, with the hashes that find repeats and continued episodes without
-- reading text. They are of the sealed values, so that they give none away.
select
    * exclude (fields_key),
    event_key_of(
        source, tenant, subject, coalesce(message_key, event_id), episode, occurred_at,
        case when predicate is not null then hash(predicate, object, op, confidence, entity, until) else fields_key end
    ) as event_key,
    episode_key_of(tenant, subject, episode) as episode_key,
    slice_key_of(subject) as slice_key
from sealed_events
