-- The stretches of a ballot between the statements that change it. Era 0 is the current one, and higher
-- numbers are earlier. `opened_at` is the last statement that emptied the ballot.
with changes as (
    select
        subject_no,
        topic_no,
        occurred_at as started_at,
        bool_or(not is_retraction) as is_opening
    from numbered_statements
    where is_voted and is_effective and (is_retraction or not is_many)
    group by subject_no, topic_no, occurred_at
),

starts as (
    select * from changes
    union all
    select distinct
        subject_no,
        topic_no,
        '-infinity'::timestamptz as started_at,
        true as is_opening
    from changes
)

select
    subject_no,
    topic_no,
    (row_number() over (by_ballot order by started_at desc) - 1)::integer as era,
    started_at,
    lead(started_at) over (by_ballot order by started_at) as ended_at,
    max(started_at) filter (where is_opening) over (by_ballot order by started_at) as opened_at
from starts
window by_ballot as (partition by subject_no, topic_no)
