-- One row for the key of each event that `all_marks` delete, and of each mark. A row that the feed has written
-- again after its last mark is not deleted.
-- materialized
with marked as (
    select
        events.event_key,
        events.kind,
        events.revision,
        all_marks.revision as marked_at
    from events
    inner join all_marks using (event_key)
    union all
    select
        events.event_key,
        events.kind,
        events.revision,
        all_marks.revision as marked_at
    from events
    inner join all_marks
        on
            all_marks.subject = ''
            and events.source = all_marks.source
            and events.event_id = all_marks.event_id
            -- The key of a row need not include its tenant.
            and all_marks.tenant in (events.tenant, 'default')
),

positions as (
    select
        event_key,
        rtrim(max(revision) filter (where kind != 'deleted'), ' u') as written_at,
        rtrim(max(marked_at), ' u') as deleted_at,
        bool_and(marked_at is not null) as has_positions
    from marked
    group by event_key
)

select event_key
from positions
-- Positions of different lengths come from different fields, and cannot be compared.
where (has_positions and length(written_at) = length(deleted_at) and written_at > deleted_at) is not true
