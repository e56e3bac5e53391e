-- One row for the key of each event that `all_marks` delete, and of each mark.
-- materialized
select event_key
from events
semi join all_marks using (event_key)
union
select events.event_key
from events
semi join all_marks
    on
        all_marks.subject = ''
        and events.source = all_marks.source
        and events.event_id = all_marks.event_id
        -- The key of a row need not include its tenant.
        and all_marks.tenant in (events.tenant, 'default')
