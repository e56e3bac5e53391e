-- When each assertion held: until it was retracted or, with one value, restated or outvoted.
with assertions as (
    select
        *,
        lead(occurred_at) over (partition by subject_no, topic_no order by statement_no) as restated_at
    from numbered_statements
    where is_effective and not is_retraction
),

outvoted as (
    select
        assertions.subject_no,
        assertions.topic_no,
        assertions.statement_no,
        min(rivals.valid_from) as outvoted_at
    from assertions
    inner join voted_intervals as rivals
        on
            assertions.subject_no = rivals.subject_no
            and assertions.topic_no = rivals.topic_no
            and assertions.value_no != rivals.value_no
            and assertions.occurred_at <= rivals.valid_from
    group by assertions.subject_no, assertions.topic_no, assertions.statement_no
)

select
    assertions.subject_no,
    assertions.topic_no,
    assertions.value_no,
    assertions.statement_no,
    assertions.confidence,
    assertions.occurred_at as valid_from,
    least(
        assertions.retracted_at,
        case when not assertions.is_many then least(assertions.restated_at, outvoted.outvoted_at) end
    ) as valid_to
from assertions
left join outvoted using (subject_no, topic_no, statement_no)
where valid_to is null or assertions.occurred_at < valid_to
