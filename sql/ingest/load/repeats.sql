-- One row for each event key of `new_events` that some other row has too, with how many new rows repeat it.
-- variables: settled_read_id
with known_keys as (
    select distinct events.event_key
    from events
    semi join new_events using (event_key)
    where events.read_id <= $settled_read_id
),

extra_rows as (
    select event_key
    from new_events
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
