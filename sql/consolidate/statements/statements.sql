-- One row for each statement that counts: each assertion that is not excluded, and each of `retractions`.
-- materialized
-- skip if empty: round_events where kind != 'event'
-- skip if empty: erasures where len(endings) > 0
-- then: no rows (tenant varchar, subject varchar, entity varchar, predicate varchar, op varchar, confidence double,
--   until timestamptz, is_change boolean, occurred_at timestamptz, source varchar, event_id varchar, episode varchar,
--   place integer, claim_no integer, quote varchar, message_key varchar, read_id integer, line bigint,
--   spelling varchar, value varchar, statement_key ubigint, reason varchar, earlier_quote varchar)
with asserted as (
    select owned_statements.*
    from owned_statements
    anti join exclusions using (tenant, subject, statement_key)
    where owned_statements.op = 'assert'
),

spelled_retractions as (
    select
        retractions.* replace (
            'retract' as op,
            spelled(retractions.object, rules.aliases, rules.is_case_sensitive) as spelling
        ),
        coalesce(rules.is_case_sensitive, undeclared.is_case_sensitive) as is_case_sensitive
    from retractions
    left join rules on retractions.predicate = rules.predicate
    inner join rules as undeclared on undeclared.predicate = ''
),

retracted as (
    select * exclude (is_case_sensitive) replace (compared(spelling, is_case_sensitive) as value)
    from spelled_retractions
),

-- A quote may hold more than its own fact, so a message that must not be shown gives none.
hidden as (
    select distinct
        tenant,
        subject,
        message_key
    from exclusions
    where kind = 'message' and reason != 'sensitive'
)

select
    said.* exclude (object, introduces, topics, words, role) replace (
        case when hidden.message_key is null then said.quote end as quote,
        coalesce(said.confidence, 0.9) as confidence
    )
from (
    select * from asserted
    union all by name
    select * from retracted
) as said
left join hidden using (tenant, subject, message_key)
where said.spelling is not null
-- Without an id, equal statements are one.
qualify coalesce(said.message_key, said.event_id) is not null or row_number() over (
    partition by
        said.tenant, said.subject, said.entity, said.predicate, said.value, said.op, said.episode, said.occurred_at,
        coalesce(said.message_key, said.event_id)
    order by said.confidence desc, said.spelling asc, said.until desc nulls first
) = 1
