-- One row for each spelling of each value that the evidence shows or a rule names.
-- Both are numbered in the order of their text.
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
    union
    select
        stand_in as value,
        stand_in as spelling
    from vote_exclusions
    where stand_in is not null
    union
    select
        compared(bin.label, is_case_sensitive) as value,
        bin.label as spelling
    from (select
        unnest(bins) as bin,
        is_case_sensitive
    from rules) as labels
)

select
    (dense_rank() over (order by value) - 1)::integer as value_no,
    (row_number() over (order by value, spelling) - 1)::integer as spelling_no,
    value,
    spelling
from seen
