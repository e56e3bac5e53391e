-- One row for each event of a format 1 shard. That kept `fields` as JSON, and sealed it whole.
with opened_rows as (
    select
        * exclude (text_key, event_key, episode_key) replace (
            opened_if(starts_with(fields, 'sealed:'), fields, tenant, subject) as fields,
            opened(text, tenant, subject) as text
        )
    from format_1_event_rows
)

select
    *,
    case when kind in ('statement', 'memory') then fields end as said,
    json_extract_string(said, '$.predicate') as predicate,
    json_extract_string(said, '$.object') as object,
    json_extract_string(said, '$.op') as op,
    json_extract_string(said, '$.confidence')::double as confidence,
    json_extract_string(said, '$.entity') as entity,
    null::timestamptz as until
from opened_rows
