-- One row for each subject who is counted again from their first event, since adding to them would be wrong.
-- variables: as_of, voted_as_of, voted_read_id
-- materialized
with fresh_subjects as (
    select
        tenant,
        subject,
        min(occurred_at) as first_at,
        bool_or(
            kind = 'statement'
            or message_key in (select claims.message_key from claims)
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
        events.read_id <= $voted_read_id
        and events.occurred_at <= $voted_as_of
)

select
    tenant,
    subject
from stale_subjects
union
select * from resumed_subjects
union
select * from answered_subjects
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
where has_statement_or_repeat
union
-- A statement on a voted predicate can reach back through the whole ballot.
select
    stated_subjects.tenant,
    stated_subjects.subject
from stated_subjects
semi join fresh_subjects using (tenant, subject)
semi join rules on stated_subjects.predicate = rules.predicate and rules.path is not null
union
-- A new vote on a sensitive predicate may conceal a note.
select
    stated_subjects.tenant,
    stated_subjects.subject
from stated_subjects
semi join fresh_subjects using (tenant, subject)
semi join rules on stated_subjects.predicate = 'note' and rules.path is not null and rules.is_sensitive
union
select
    tenant,
    subject
from stated_subjects
where next_expiry <= $as_of or last_expiry > $as_of
union
-- `as_of` has moved back past their events.
select
    tenant,
    subject
from events
where occurred_at > $as_of and occurred_at <= $voted_as_of
