-- When each value was a fact without a break, by vote or by statement.
with pieces as (
    select voted_intervals.*
    from voted_intervals
    semi join numbered_statements using (subject_no, topic_no)
    union all by name
    select * exclude (statement_no, confidence) from stated_intervals
),

reaches as (
    select
        *,
        max(coalesce(valid_to, 'infinity')) over (
            partition by subject_no, topic_no, value_no order by valid_from
            groups between unbounded preceding and 1 preceding
        ) as reached_at
    from pieces
),

islands as (
    select
        *,
        max(valid_from) filter (where reached_at is null or reached_at < valid_from) over (
            partition by subject_no, topic_no, value_no order by valid_from
        ) as island_from
    from reaches
)

select
    subject_no,
    topic_no,
    value_no,
    island_from as valid_from,
    nullif(max(coalesce(valid_to, 'infinity')), 'infinity') as valid_to
from islands
group by subject_no, topic_no, value_no, island_from

union all

select voted_intervals.*
from voted_intervals
anti join numbered_statements using (subject_no, topic_no)
