-- One row for each of `forget_requests` in a round of plain events alone, which is none.
-- It has only the columns that a count reads.
select
    null::varchar as tenant,
    null::varchar as subject,
    null::ubigint as request_key,
    null::varchar as predicate,
    null::varchar as object,
    null::timestamptz as occurred_at
where false
