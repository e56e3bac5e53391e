-- One row for each number in a subject's events that a rule's `bins` turned into a value.
-- skip if empty: rules where bins is not null
-- then: no rows (tenant varchar, subject varchar, predicate varchar, entity varchar, spelling varchar, amount varchar)
with shown as (
    select
        observations.tenant,
        observations.subject,
        observations.predicate,
        observations.entity,
        observations.spelling,
        field_items(field_value(round_events.fields, rules.path)) as items
    from observations
    inner join rules on observations.predicate = rules.predicate
    inner join round_events
        on
            observations.read_id = round_events.read_id
            and observations.line = round_events.line
            and observations.subject = round_events.subject
    where rules.bins is not null and rules.vote not in ('sum', 'count')
    -- A line may have several events, and a list several numbers. Then no one can tell which gave the value.
    qualify count(distinct items) over (partition by observations.read_id, observations.line, rules.predicate) = 1
)

select distinct
    * exclude (items),
    items[1] as amount
from shown
where len(items) = 1
