-- One row for each of `statements` in a round of plain events alone, which is none.
select
    null::varchar as tenant,
    null::varchar as subject,
    null::varchar as entity,
    null::varchar as predicate,
    null::varchar as op,
    null::double as confidence,
    null::timestamptz as until,
    null::timestamptz as occurred_at,
    null::varchar as source,
    null::varchar as event_id,
    null::varchar as episode,
    null::integer as place,
    null::integer as claim_no,
    null::varchar as quote,
    null::varchar as message_key,
    null::integer as read_id,
    null::bigint as line,
    null::varchar as spelling,
    null::varchar as value
where false
