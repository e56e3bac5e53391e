-- Each mapped row with its time read. One with a `problem` is rejected; any other with no subject is skipped.
with timed as (
    select
        *,
        record_time(time) as read_time
    from mapped_rows
)

select
    read_id,
    line,
    kind,
    coalesce(tenant, getvariable('default_tenant')) as tenant,
    subject,
    event_id,
    episode,
    read_time as occurred_at,
    fields,
    record_key,
    place,
    message_key,
    text,
    found,
    case
        when problem is not null then problem
        when subject is null or kind is null then null
        when subject = getvariable('cohort_subject') then 'the subject `*` is reserved for cohort defaults'
        when is_long_id(subject) then long_id_reason('subject')
        when is_long_id(tenant) then long_id_reason('tenant')
        when is_long_id(event_id) then long_id_reason('id')
        when is_long_id(episode) then long_id_reason('episode')
        when read_time is null or read_time < '1900-01-01T00:00:00Z' or read_time >= '3000-01-01T00:00:00Z'
            then unread_time_reason(time, getvariable('time_format'))
        when strlen(fields) > getvariable('max_value_bytes') and has_long_value(fields)
            then 'a value is over the limit of ' || getvariable('max_value_bytes') // 1024 || ' KiB'
    end as problem
from timed
