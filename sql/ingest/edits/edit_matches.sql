-- One row for each of `numbered_earlier_rows` that one of the `fresh_rows` replaces, and how the two match.
-- materialized
with same as (
    select
        row_no,
        'record' as matched_by
    from numbered_earlier_rows
    semi join fresh_rows using (path_key, record_key)
    union all
    select
        row_no,
        'message' as matched_by
    from numbered_earlier_rows
    anti join fresh_rows using (path_key, record_key)
    semi join fresh_rows as repeating using (path_key, subject_key, message_key, occurred_at)
),

other_earlier as (
    select *
    from numbered_earlier_rows
    anti join same using (row_no)
),

other_fresh as (
    select *
    from fresh_rows
    anti join earlier_rows using (path_key, record_key)
    anti join earlier_rows as repeated using (path_key, subject_key, message_key, occurred_at)
    where may_repair
),

-- An id that comes back with another subject and another time was given out again. So was a message's at
-- another time, since a request repeats its conversation.
by_id as (
    select
        earlier.row_no,
        fresh.read_id,
        fresh.line,
        fresh.place
    from other_earlier as earlier
    inner join other_fresh as fresh using (path_key, id_key)
    where
        earlier.occurred_at = fresh.occurred_at
        or (earlier.subject_key = fresh.subject_key and earlier.message_key is null)
),

-- Records may share a subject and a time, so each replaces only one, in order. Copies of a line are one record.
unmatched as (
    select
        *,
        min(line) over (partition by path_key, file_id, record_key) as first_line
    from (
        select other_earlier.* from other_earlier
        anti join by_id using (row_no)
        union all by name
        select other_fresh.* from other_fresh
        anti join by_id
            on
                other_fresh.read_id = by_id.read_id
                and other_fresh.line = by_id.line
                and other_fresh.place is not distinct from by_id.place
    ) as both_sides
),

ranked as (
    select
        *,
        coalesce(place, 0) as place_no,
        dense_rank() over (
            partition by path_key, row_no is null, subject_key, occurred_at, place
            order by file_id desc, first_line asc
        ) as rank_no
    from unmatched
)

select * from same
union all
select distinct
    row_no,
    'repair' as matched_by
from by_id
union all
select distinct
    earlier.row_no,
    'repair' as matched_by
from ranked as earlier
inner join ranked as fresh using (path_key, subject_key, occurred_at, place_no, rank_no)
where earlier.row_no is not null and fresh.row_no is null and (earlier.id_key is null or fresh.id_key is null)
