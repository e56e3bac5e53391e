-- One row for each subject with a fresh row that belongs to one counted before: a call's result, or a fork's copy.
-- variables: voted_as_of, voted_read_id
-- skip if empty: fresh_events where coalesce(call_key, copy_key) is not null
-- then: no rows (tenant varchar, subject varchar)
with fresh_keys as (
    select distinct
        tenant,
        subject,
        unnest([call_key, copy_key]) as key
    from fresh_events
),

counted_keys as (
    select
        tenant,
        subject,
        unnest([call_key, copy_key]) as key
    from events
    where coalesce(call_key, copy_key) is not null and read_id <= $voted_read_id and occurred_at <= $voted_as_of
)

select distinct
    tenant,
    subject
from counted_keys
semi join fresh_keys using (tenant, subject, key)
