-- One row for each of `applied_verdicts`, with the `statement_key` of both its sides.
-- materialized
select
    verdicts.tenant,
    verdicts.subject,
    verdicts.verdict,
    later.statement_key,
    earlier.statement_key as earlier_statement_key,
    later.op = 'assert' and later.predicate = earlier.predicate
    and coalesce(compared(later.entity, false), '') = coalesce(compared(earlier.entity, false), '') as has_same_topic,
    earlier.occurred_at as earlier_at,
    earlier.spelling as earlier_spelling,
    earlier.value as earlier_value
from applied_verdicts as verdicts
inner join made_statements as later
    on
        verdicts.tenant = later.tenant
        and verdicts.subject = later.subject
        and verdicts.message_key = later.message_key
        and verdicts.later_key = later_key_of(later.entity, later.predicate, later.object, later.op)
inner join made_statements as earlier
    on
        verdicts.tenant = earlier.tenant
        and verdicts.subject = earlier.subject
        and verdicts.earlier_key
        = earlier_key_of(earlier.occurred_at, earlier.entity, earlier.predicate, earlier.object)
where earlier.op = 'assert' and later.statement_key != earlier.statement_key
