-- One row for each verdict of a message that has one to apply or to set aside. Each of `statement_pairs` takes this
-- model's verdict or, while that is owed, an earlier model's.
-- variables: prompt_keys
-- materialized
with pairs as (
    select distinct * exclude (later_no, earlier_no) from statement_pairs
),

settled as (
    select
        verdicts.* exclude (is_applied),
        verdicts.is_applied as was_applied,
        pairs.later_key is not null and row_number() over (
            partition by tenant, subject, message_key, later_key, earlier_key
            order by list_position($prompt_keys::varchar[], verdicts.prompt_key), verdicts.prompt_key
        ) = 1 as is_applied
    from llm_verdicts as verdicts
    semi join unreconciled_subjects using (tenant, subject)
    left join pairs using (tenant, subject, message_key, later_key, earlier_key)
)

select * exclude (was_applied)
from settled
qualify bool_or(was_applied != is_applied) over (partition by tenant, subject, message_key)
