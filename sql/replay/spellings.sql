-- A number for each compared value and each spelling of it, both in the order of their text.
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
    (dense_rank() over (order by value))::integer as value_no,
    (row_number() over (order by value, spelling))::integer as spelling_no,
    value,
    spelling
from seen
