-- The event keys of newly read rows that some other row has too, with how many of the new rows are repeats.
with new_keys as not materialized (
    select event_key
    from events
    where read_id > getvariable('settled_read_id')
),

known_keys as (
    select distinct events.event_key
    from events
    semi join new_keys using (event_key)
    where events.read_id <= getvariable('settled_read_id')
),

extra_rows as (
    select event_key
    from new_keys
    -- Nearly every key differs, so sorting costs half of what grouping does.
    qualify event_key = lag(event_key) over (order by event_key)
    union all
    select event_key
    from known_keys
)

select
    event_key,
    count(*) as duplicates
from extra_rows
group by event_key
