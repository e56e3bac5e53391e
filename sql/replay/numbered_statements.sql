-- Statements in their ballot's order. An assertion takes effect once `min_statements` episodes have made it
-- since the value's last retraction.
with ordered as (
    select
        subjects.subject_no,
        topics.topic_no,
        topics.is_many,
        topics.is_voted,
        topics.min_statements,
        spellings.value_no,
        spellings.spelling_no,
        statements.op = 'retract' as is_retraction,
        statements.confidence,
        statements.occurred_at,
        episode_id_of(statements.episode, statements.event_id, statements.occurred_at) as episode_id,
        coalesce(
            episode_key_of(statements.tenant, statements.subject, statements.episode),
            event_key_of(
                statements.source, statements.tenant, statements.subject, statements.event_id,
                null, statements.occurred_at, statements.value
            )
        ) as episode_key,
        row_number() over (
            partition by subjects.subject_no, topics.topic_no
            order by
                statements.occurred_at,
                statements.event_id,
                statements.place,
                statements.claim_no,
                statements.op,
                spellings.value_no,
                statements.episode,
                statements.confidence
        ) as statement_no
    from statements
    inner join subjects on statements.tenant = subjects.tenant and statements.subject = subjects.subject
    inner join topics
        on statements.predicate = topics.predicate and statements.entity is not distinct from topics.entity
    inner join spellings on statements.value = spellings.value and statements.spelling = spellings.spelling
),

spells as (
    select
        *,
        count(*) filter (where is_retraction) over (by_value order by statement_no) as retractions_before,
        min(occurred_at) filter (where is_retraction) over (by_value order by statement_no desc)
            as retracted_at
    from ordered
    window by_value as (partition by subject_no, topic_no, value_no)
)

select
    * exclude (retractions_before, min_statements),
    is_retraction or min_statements <= count(distinct episode_key) filter (where not is_retraction) over (
        partition by subject_no, topic_no, value_no, retractions_before order by statement_no
    ) as is_effective
from spells
