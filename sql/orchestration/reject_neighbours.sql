-- One row for each rejected line and side: the day of the nearest event before it, or after it, in its file.
with file_events as (
    select
        reads_with_rejects.file_id,
        events.line,
        min(events.occurred_at)::date as day
    from events
    inner join reads_with_rejects using (read_id)
    group by all
)

select
    placed_rejects.reject_no,
    file_events.day,
    placed_rejects.line - file_events.line as distance
from placed_rejects
asof inner join file_events
    on placed_rejects.file_id = file_events.file_id and placed_rejects.line >= file_events.line
union all
select
    placed_rejects.reject_no,
    file_events.day,
    file_events.line - placed_rejects.line as distance
from placed_rejects
asof inner join file_events
    on placed_rejects.file_id = file_events.file_id and placed_rejects.line < file_events.line
