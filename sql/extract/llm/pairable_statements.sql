-- One row for each statement that may be a side of a pair, numbered in the order in which they were made.
-- It `is_earlier` if it is the first to assert its value, and `is_later` if a model claimed it.
-- materialized
with excluded as (
    select distinct
        tenant,
        subject,
        statement_key
    from exclusions
),

said as (
    select
        made.*,
        sources.extractor = 'llm' and made.message_key is not null as is_from_model,
        -- Nothing goes to the model that is excluded, or that is sensitive and has not been there.
        made.op = 'assert' and excluded.statement_key is null
        and (is_from_model or rules.is_sensitive is not true) as is_sendable
    from made_statements as made
    inner join sources on made.source = sources.source
    left join rules on made.predicate = rules.predicate
    left join excluded using (tenant, subject, statement_key)
    where made.op in ('assert', 'retract', 'forget', 'withhold')
),

numbered as (
    select
        *,
        row_number() over (
            order by
                tenant, subject, occurred_at, event_id, place, message_key, claim_no, entity, predicate, object, op,
                source
        ) as number
    from said
)

select
    * replace (case when is_from_model then quote end as quote),
    is_sendable and number = min(number) filter (where is_sendable) over (
        partition by tenant, subject, compared(entity, false), predicate, value
    ) as is_earlier,
    is_from_model and until is null and (op != 'assert' or (tenant, subject, message_key) in (
        select (replies.tenant, replies.subject, replies.message_key) from main.llm_replies as replies
        where replies.has_pairs
    ))
    -- A request that names nothing needs no help to find what it covers.
    and not (op in ('forget', 'withhold') and predicate = 'note' and not regexp_matches(object, '[\pL\pN]')) as is_later
from numbered
