-- The rows of a `statements` source, with what each says gathered in `fields`.
with statements as (
    select
        *,
        coalesce(lower(op), 'assert') as known_op,
        try_cast(confidence as double) as known_confidence
    from record_rows
)

select
    * replace (
        'statement' as kind,
        json_object(
            'predicate', predicate,
            'object', object,
            'op', known_op,
            'confidence', known_confidence,
            'entity', entity
        )::text as fields,
        case
            when problem is not null or subject is null then problem
            when predicate is null then 'the statement has no predicate'
            when is_long_id(predicate) then long_id_reason('predicate')
            when object is null then 'the statement has no object'
            when known_op not in ('assert', 'retract')
                then 'the op' || quoted(op) || ' is neither `assert` nor `retract`'
            when confidence is not null and not coalesce(known_confidence between 0 and 1, false)
                then 'the confidence' || quoted(confidence) || ' is not a number from 0 to 1'
        end as problem
    )
from statements
