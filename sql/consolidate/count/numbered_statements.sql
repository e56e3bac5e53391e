-- One row for each statement, numbered in ballot order. An assertion takes effect once `min_statements`
-- episodes have made it since the value's last retraction.
-- materialized
-- skip if empty: statements
-- then: no rows (ballot_no bigint, value_no integer, spelling_no integer, is_retraction boolean, confidence double,
--   occurred_at timestamptz, until timestamptz, is_change boolean, episode_id varchar, episode_key ubigint,
--   statement_no bigint, is_discarding boolean, is_discarded boolean, is_effective boolean)
with ordered as (
    select
        ballot_of(topics.topic_no, subjects.subject_no) as ballot_no,
        topics.min_statements,
        spellings.value_no,
        spellings.spelling_no,
        statements.op = 'retract' as is_retraction,
        statements.confidence,
        statements.occurred_at,
        statements.until,
        coalesce(statements.is_change, false) as is_change,
        episode_id_of(statements.episode, statements.event_id, statements.occurred_at) as episode_id,
        coalesce(
            episode_key_of(statements.tenant, statements.subject, statements.episode),
            event_key_of(
                statements.source, statements.tenant, statements.subject, statements.event_id,
                null, statements.occurred_at, statements.value
            )
        ) as episode_key,
        row_number() over (
            order by
                topics.topic_no,
                subjects.subject_no,
                statements.occurred_at,
                id_order(statements.event_id),
                statements.place,
                statements.claim_no,
                statements.op,
                spellings.value_no,
                statements.episode,
                statements.confidence,
                statements.until
        ) as statement_no
    from statements
    inner join subjects on statements.tenant = subjects.tenant and statements.subject = subjects.subject
    inner join spelled_topics as topics
        on statements.predicate = topics.predicate and statements.entity is not distinct from topics.entity
    inner join shown_spellings as spellings
        on statements.value = spellings.value and statements.spelling = spellings.spelling
),

spells as (
    select
        *,
        is_retraction and until is null as is_discarding,
        sum(is_discarding::integer) over (by_value order by statement_no) as retractions_before,
        sum(is_discarding::integer) over by_value > retractions_before as is_discarded
    from ordered
    window by_value as (partition by ballot_no, value_no)
),

episodes_made as (
    select
        *,
        not is_retraction and statement_no = min(statement_no) over (
            partition by ballot_no, value_no, retractions_before, is_retraction, episode_key
        ) as is_new_episode
    from spells
)

select
    * exclude (retractions_before, min_statements, is_new_episode),
    is_retraction or min_statements <= sum(is_new_episode::integer) over (
        partition by ballot_no, value_no, retractions_before order by statement_no
    ) as is_effective
from episodes_made
