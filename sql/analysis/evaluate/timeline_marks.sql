-- One row for each vote and statement of the chosen subject.
with marks as (
    select distinct
        topic_of(ballot_no) as topic_no,
        spelling_no,
        occurred_at,
        'vote' as op
    from dated_votes
    union all
    select
        topic_of(ballot_no) as topic_no,
        spelling_no,
        occurred_at,
        case when is_retraction then 'retract' else 'assert' end as op
    from numbered_statements
)

select
    topics.predicate,
    topics.entity,
    spellings.spelling as object,
    marks.op,
    marks.occurred_at as time
from marks
inner join topics using (topic_no)
inner join spellings using (spelling_no)
