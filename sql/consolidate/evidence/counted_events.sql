-- One row for each stored record of a configured source that has happened by `as_of`, and that no change feed has
-- deleted. A record with only an alias waits until someone claims that.
-- variables: as_of
select events.*
from events
anti join deleted_keys using (event_key)
where
    events.source in (select sources.source from sources)
    and events.kind != 'deleted'
    and events.occurred_at <= $as_of
    and (events.alias is null or events.alias != events.subject or events.logged_as is not null)
