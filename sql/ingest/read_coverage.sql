-- One row for each read in `kept_rows`: the time that its rows span, and how many of them have each field.
select
    read_id,
    min(occurred_at) as first_at,
    max(occurred_at) as last_at,
    count(*) as kept,
    count(columns('^subject$|^field:')) filter (where kind != 'deleted')
from kept_rows
group by read_id
