-- One row for each spelling of each value. Both are numbered in the order of their text.
-- materialized
with seen as (
    select
        value,
        spelling
    from readings
    union
    select
        value,
        spelling
    from statements
    union
    select
        value,
        spelling
    from carried_tallies
)

select
    (dense_rank() over (order by value) - 1)::integer as value_no,
    (row_number() over (order by value, spelling) - 1)::integer as spelling_no,
    value,
    spelling
from seen
