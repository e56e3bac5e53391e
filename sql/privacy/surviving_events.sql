-- One row for each of `incoming_events` that is not of an erased subject or episode.
-- variables: secret
with whole as (
    select * from matching_erasures
    where predicate is null
)

select incoming_events.*
from incoming_events
anti join matching_erasures as misdated
    on
        incoming_events.tenant = misdated.tenant
        and incoming_events.subject = misdated.subject
        -- Within a day, since the source's time zone may have been changed.
        and len(list_filter(
            misdated.later_times, lambda later: abs(epoch(later) - epoch(incoming_events.occurred_at)) <= 86400
        )) > 0
anti join whole as erased
    on
        incoming_events.tenant = erased.tenant
        and incoming_events.subject = erased.subject
        and coalesce(
            first_known_at(incoming_events.kind, incoming_events.event_id, incoming_events.occurred_at)
            <= erased.cutoff,
            true
        )
        and (
            erased.episode_key is null
            or list_has_any(list_append(erased.event_keys, erased.episode_key), list_transform(
                event_names(
                    incoming_events.episode, incoming_events.event_id, incoming_events.occurred_at,
                    incoming_events.copy_key, incoming_events.kind, incoming_events.text
                ),
                lambda name: keyed_name($secret, erased.tenant, erased.subject, name)
            ))
        )
