-- One row for each value, predicate or named thing that is kept out of one of the `people`. `match_keys_of` finds it.
-- With a `request_id`, it comes from a request in chat, and the warehouse may still hold it.
-- materialized
with partial as (
    select * from matching_erasures
    where predicate is not null
    union all by name
    select
        keyed_people.* exclude (subject_key),
        request_erasures.* exclude (subject_key)
    from keyed_people
    inner join request_erasures using (subject_key)
)

select
    tenant,
    subject,
    request_id,
    predicate,
    entity_key,
    since,
    cutoff,
    stand_in,
    unnest(list_concat(
        list_transform(if(len(value_keys) = 0, ['*'], value_keys), lambda key: predicate || ' ' || key),
        list_transform(note_keys, lambda key: 'note ' || key),
        thing_keys
    )) as match_key
from partial
