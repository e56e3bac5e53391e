-- Subjects whose ballots are counted again from their first event, since adding to them would be wrong.
with fresh_subjects as (
    select
        tenant,
        subject,
        min(occurred_at) as first_at,
        bool_or(
            kind = 'statement'
            or text_key in (select claims.text_key from claims)
            or event_key in (select repeated_keys.event_key from repeated_keys)
        ) as has_statement_or_repeat
    from fresh_events
    group by tenant, subject
),

late_subjects as (
    select
        tallies.tenant,
        tallies.subject
    from tallies
    inner join fresh_subjects
        on
            tallies.tenant = fresh_subjects.tenant
            and tallies.subject = fresh_subjects.subject
    where tallies.last_at >= fresh_subjects.first_at
),

fresh_episodes as (
    select distinct episode_key
    from fresh_events
    where episode_key is not null
),

continued_episodes as (
    select distinct events.episode_key
    from events
    semi join fresh_episodes using (episode_key)
    where
        events.read_id <= getvariable('voted_read_id')
        and events.occurred_at <= getvariable('voted_as_of')
)

select
    tenant,
    subject
from stale_subjects
union
select
    tenant,
    subject
from late_subjects
union
select
    tenant,
    subject
from fresh_events
where episode_key in (select continued_episodes.episode_key from continued_episodes)
union
select
    tenant,
    subject
from fresh_subjects
where
    has_statement_or_repeat
    or (tenant, subject) in (select (stated_subjects.tenant, stated_subjects.subject) from stated_subjects)
union
-- `as_of` has moved back past their events.
select
    tenant,
    subject
from events
where occurred_at > getvariable('as_of') and occurred_at <= getvariable('voted_as_of')
