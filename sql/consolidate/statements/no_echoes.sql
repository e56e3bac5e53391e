-- One row for each of `echoes` in a round of plain events alone, which is none.
select
    null::varchar as tenant,
    null::varchar as subject,
    null::varchar as episode,
    null::varchar as predicate,
    null::varchar as context,
    null::varchar as value
where false
