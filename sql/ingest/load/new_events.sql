-- One row for each newly read record, but for what a file gave before it turned out to be unreadable.
-- variables: settled_read_id
select events.*
from events
anti join new_cuts on events.read_id = new_cuts.read_id and events.line >= new_cuts.kept_below
where events.read_id > $settled_read_id
