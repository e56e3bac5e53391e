-- One row for each of `shown_spellings` and, numbered after them, for each other count or sum that got a vote.
-- materialized
-- skip if empty: rules where vote in ('count', 'sum')
-- then: from shown_spellings
with totals as (
    select distinct
        value,
        spelling
    from episode_choices
    anti join shown_spellings using (value, spelling)
),

numbered as (
    select
        *,
        ((select count(*) from shown_spellings) + row_number() over (order by value) - 1)::integer as number
    from totals
)

select * from shown_spellings

union all

select
    number as value_no,
    number as spelling_no,
    value,
    spelling
from numbered
