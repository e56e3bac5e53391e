-- One row for each of `spellings`, and for each count, sum or bin of one that an episode votes for.
-- materialized
with seen as (
    select
        value,
        spelling
    from plain_spellings
    union
    select
        value,
        spelling
    from episode_choices
)

select
    (dense_rank() over (order by value) - 1)::integer as value_no,
    (row_number() over (order by value, spelling) - 1)::integer as spelling_no,
    value,
    spelling
from seen
