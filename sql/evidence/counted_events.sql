-- The events of the configured sources. With `as_of` set, only those that have happened by then.
select events.*
from events
where
    events.source in (select sources.source from sources)
    and events.occurred_at <= coalesce(getvariable('as_of'), 'infinity'::timestamptz)
