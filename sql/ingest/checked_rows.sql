-- One row for each of `mapped_rows`, with its time read. One with a `problem` is rejected; any other with no
-- subject is skipped.
-- variables: cohort_subject, default_tenant, max_id_length, max_value_bytes, time_format
with timed as (
    select
        * replace (
            -- A change feed may give nothing of a deleted row but its id.
            case
                when subject is not null then subject
                when alias is not null then alias
                when kind = 'deleted' and event_id is not null then ''
            end as subject,
            case when subject is distinct from alias then alias end as alias
        ),
        case
            when time is not null then record_time(time)
            when kind = 'deleted' and event_id is not null then '2000-01-01T00:00:00Z'::timestamptz
        end as occurred_at
    from mapped_rows
)

select
    * exclude (time, value_bytes, value_problem) replace (
        coalesce(tenant, $default_tenant) as tenant,
        case
            when problem is not null then problem
            when subject is null or kind is null then null
            when subject = $cohort_subject then 'the subject `*` is reserved for cohort defaults'
            when alias = $cohort_subject then 'the alias `*` is reserved for cohort defaults'
            when is_long_id(subject, $max_id_length) then long_id_reason('subject', $max_id_length)
            when is_long_id(alias, $max_id_length) then long_id_reason('alias', $max_id_length)
            when is_long_id(tenant, $max_id_length) then long_id_reason('tenant', $max_id_length)
            when is_long_id(event_id, $max_id_length) then long_id_reason('id', $max_id_length)
            when is_long_id(episode, $max_id_length) then long_id_reason('episode', $max_id_length)
            when not is_plausible(occurred_at) then unread_time_reason(time, $time_format::varchar)
            when is_unset_clock(occurred_at) then 'the time is 1 January 1970, so its clock was never set'
            when value_bytes > $max_value_bytes
                then 'a value is over the limit of ' || $max_value_bytes // 1024 || ' KiB'
            else value_problem
        end as problem
    )
from timed
