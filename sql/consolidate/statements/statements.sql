-- One row for each statement that counts, said or implied, with its value as compared.
-- materialized
with hidden as (
    select
        tenant,
        subject,
        message_key,
        occurred_at,
        predicate,
        object
    from withheld_utterances
    union
    select
        tenant,
        subject,
        message_key,
        occurred_at,
        predicate,
        object
    from revealing_notes
),

everything_said as (
    select * from linked_utterances
    where op in ('assert', 'retract')
    union all
    select * from implied_retractions
    union all by name
    select * from unlearned
),

-- A quote may hold more than its own fact, so a message that gave something hidden shows none.
quiet as (
    select distinct
        tenant,
        subject,
        message_key
    from withheld_utterances
),

said as (
    select spoken.* replace (case when quiet.message_key is null then spoken.quote end as quote)
    from everything_said as spoken
    left join quiet using (tenant, subject, message_key)
    anti join hidden
        on
            spoken.tenant = hidden.tenant
            and spoken.subject = hidden.subject
            and spoken.occurred_at = hidden.occurred_at
            and spoken.predicate = hidden.predicate
            and spoken.object = hidden.object
            and spoken.op = 'assert'
),

spelled_objects as (
    select
        said.*,
        coalesce(rules.is_case_sensitive, undeclared.is_case_sensitive) as is_case_sensitive,
        spelled(said.object, rules.aliases, rules.is_case_sensitive) as spelling
    from said
    left join rules on said.predicate = rules.predicate
    inner join rules as undeclared on undeclared.predicate = ''
)

select
    * exclude (object, introduces, is_case_sensitive),
    compared(spelling, is_case_sensitive) as value
from spelled_objects
where spelling is not null
-- Without an id, equal statements are one.
qualify coalesce(message_key, event_id) is not null or row_number() over (
    partition by
        tenant, subject, entity, predicate, value, op, episode, occurred_at, coalesce(message_key, event_id)
    order by confidence desc, spelling asc, until desc nulls first
) = 1
