-- One row for each statement that a model found to say the same as an earlier one, with the first wording of that.
-- materialized
-- skip if empty: applied_verdicts
-- then: no rows (tenant varchar, subject varchar, statement_key ubigint, spelling varchar, value varchar)
with recursive repeats as (
    select * from judged_pairs
    where verdict = 'same' and has_same_topic
    qualify row_number() over (partition by tenant, subject, statement_key order by earlier_at, earlier_value) = 1
),

chains as (
    select
        *,
        1 as length
    from repeats
    union all
    select
        repeats.* replace (chains.statement_key as statement_key),
        chains.length + 1 as length
    from chains
    inner join repeats
        on
            chains.tenant = repeats.tenant
            and chains.subject = repeats.subject
            and chains.earlier_statement_key = repeats.statement_key
)

select
    tenant,
    subject,
    statement_key,
    arg_max(earlier_spelling, length) as spelling,
    arg_max(earlier_value, length) as value
from chains
group by tenant, subject, statement_key
