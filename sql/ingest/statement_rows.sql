-- One row for each record of a `statements` source, with what it says read and checked.
-- variables: max_id_length, time_format
with said as (
    select
        *,
        coalesce(lower(op), 'assert') as known_op,
        try_cast(number_or_text(confidence) as double) as known_confidence,
        record_time(until) as known_until
    from record_rows
)

select
    * exclude (known_op, known_confidence, known_until) replace (
        known_op as op,
        known_confidence as confidence,
        known_until as until,
        case
            when problem is not null or coalesce(subject, alias) is null then problem
            when kind = 'deleted' and event_id is not null then null
            when predicate is null then 'the statement has no predicate'
            when is_long_id(predicate, $max_id_length) then long_id_reason('predicate', $max_id_length)
            when object is null then 'the statement has no object'
            when known_op not in ('assert', 'retract')
                then 'the op' || quoted(op) || ' is neither `assert` nor `retract`'
            when confidence is not null and not coalesce(known_confidence between 0 and 1, false)
                then 'the confidence' || quoted(confidence) || ' is not a number from 0 to 1'
            when until is not null and not is_plausible(known_until)
                then 'in `until`, ' || unread_time_reason(until, $time_format::varchar)
        end as problem
    )
from said
