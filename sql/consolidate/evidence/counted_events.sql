-- One row for each stored record of a configured source that has happened by `as_of`.
-- variables: as_of
select events.*
from events
where events.source in (select sources.source from sources) and events.occurred_at <= $as_of
