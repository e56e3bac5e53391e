-- One row for each wording of a subject's value for one of the `concealed` predicates, with the message that gave
-- it.
-- variables: concealed
-- materialized
with shown as (
    select
        tenant,
        subject,
        predicate,
        object,
        message_key,
        -- Other requests hold words to search for, and no value.
        op = 'assert' or (predicate not in ('note', 'standing_instruction') and object != '*') as is_value
    from made_statements
    union
    select
        tenant,
        subject,
        predicate,
        spelling as object,
        null as message_key,
        true as is_value
    from observations
    where len($concealed::varchar[]) > 0
)

select
    shown.tenant,
    shown.subject,
    shown.predicate,
    shown.message_key,
    shown.is_value,
    unnest(wordings_of(shown.object, rules.aliases, rules.is_case_sensitive)) as wording
from shown
left join rules on shown.predicate = rules.predicate
where list_contains($concealed::varchar[], shown.predicate)
