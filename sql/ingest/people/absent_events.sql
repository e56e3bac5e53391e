-- One row for each of `arriving_events` that a killed run has not put here already.
select arriving_events.*
from arriving_events
anti join events
    on
        arriving_events.read_id = events.read_id
        and arriving_events.line = events.line
        and arriving_events.place is not distinct from events.place
        and arriving_events.tenant = events.tenant
        and arriving_events.subject = events.subject
        and arriving_events.logged_as is not distinct from events.logged_as
