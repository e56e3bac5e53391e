-- One row for each of `earlier_rows` that the new content replaces, or lacks where an operator must decide.
-- Records that are gone from a file's start or end were trimmed or rotated away, and stay without a question.
with matched as (
    select *
    from numbered_earlier_rows
    left join edit_matches using (row_no)
),

-- A message that a later request repeats does not show that its own line is still there.
spans as (
    select
        file_id,
        min(row_no) as first_no,
        max(row_no) as last_no
    from matched
    where matched_by in ('record', 'repair')
    group by file_id
)

select
    matched.read_id,
    matched.line,
    matched.place,
    matched.occurred_at,
    matched.matched_by is not null as is_removed,
    coalesce(matched.matched_by = 'repair', false) as is_repaired
from matched
left join spans using (file_id)
where
    matched.matched_by is not null
    or matched.asks = 'all'
    or (matched.asks = 'between' and matched.row_no between spans.first_no and spans.last_no)
