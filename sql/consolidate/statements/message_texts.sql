-- One row for each text that `message_gists` must reduce to words.
select
    'note' as predicate,
    distinct_events.text
from distinct_events
semi join forget_requests using (tenant, subject)
where distinct_events.text is not null
union
select
    'note' as predicate,
    object as text
from forget_requests
