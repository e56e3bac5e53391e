-- How an erasure finds again what it keeps out. `store/erased.py` does the same in Python.

-- It holds an erased value's place in its ballot, and is never a fact.
create or replace temp macro is_stand_in(value) as starts_with(value, '[erased:');

-- The text without its erased sentences. `store/intake.py` replaces this once there are any.
create or replace temp macro cut_text(tenant, subject, episode, occurred_at, text) as text;

create or replace temp macro value_keys_of(secret, tenant, subject, value) as
[
    '*',
    keyed_name(secret, tenant, subject, compared(value, false)),
    keyed_name(secret, tenant, subject, '=' || compared(value, true))
];

-- Of an entity, a context or a thing. Null is the subject.
create or replace temp macro name_key_of(secret, tenant, subject, name) as
keyed_name(secret, tenant, subject, coalesce(compared(name, false), ''));

-- Each `match_key` of `erased_values` that would name this statement.
create or replace temp macro match_keys_of(secret, tenant, subject, predicate, entity, value) as
list_append(
    list_transform(value_keys_of(secret, tenant, subject, value), lambda key: predicate || ' ' || key),
    name_key_of(secret, tenant, subject, entity)
);

-- Whether a row of `erased_values` covers what it names, for this entity and at this time.
create or replace temp macro is_covered(erased, entity_key, occurred_at) as
occurred_at between coalesce(erased.since, '-infinity') and erased.cutoff
and coalesce(erased.entity_key = entity_key, true);

-- Whether an erasure of a field's value holds for an event that stores this as its context.
create or replace temp macro is_in_context(secret, tenant, subject, erased, stored) as
erased.context_path is null
or list_distinct(list_transform(field_items(stored), lambda item: name_key_of(secret, tenant, subject, item)))
= [erased.entity_key];

-- The stand-in of each of these erasures that names the value. The empty text, which sorts first, stands for none.
create or replace temp macro stand_ins_for(secret, tenant, subject, erasures, value) as
list_sort(list_transform(
    list_filter(erasures, lambda erasure: list_has_any(erasure.keys, value_keys_of(secret, tenant, subject, value))),
    lambda erasure: coalesce(erasure.stand_in, '')
));

create or replace temp macro kept_item(item, stand_in) as
case when stand_in is null then item when stand_in != '' then to_json(stand_in)::varchar end;

-- A stored field, with each value that these erasures of its path name taken out or replaced by its stand-in.
create or replace temp macro kept_field(secret, tenant, subject, stored, erasures) as
case
    when coalesce(len(erasures), 0) = 0 then stored
    when starts_with(stored, '[')
        then nullif('[' || array_to_string(list_transform(
            stored::json::json[],
            lambda item: kept_item(item::varchar, stand_ins_for(secret, tenant, subject, erasures, json_text(item))[1])
        ), ',') || ']', '[]')
    else kept_item(stored, stand_ins_for(secret, tenant, subject, erasures, field_items(stored)[1])[1])
end;

-- An import says again, on the day that it is made, what its export still holds. Such a statement is as old as
-- the memory, whose time starts its id.
create or replace temp macro first_known_at(kind, event_id, occurred_at) as
case
    when kind != 'statement' then occurred_at
    when starts_with(event_id, 'undated/') then '-infinity'
    when ends_with(event_id, '/held')
        then least(occurred_at, try_cast(split_part(event_id, '/', 1) as timestamptz))
    else occurred_at
end;

-- A record in whichever session a fork copied it to. The second name is for ids that sessions give out anew.
create or replace temp macro copy_names(copy_key, occurred_at, kind, text) as
case
    when copy_key is not null
        then [
            concat_ws(' ', copy_key, epoch_us(occurred_at)),
            concat_ws(' ', copy_key, epoch_us(occurred_at), kind, text)
        ]
end;

-- A message as a version has it.
create or replace temp macro published_name(episode, occurred_at, text) as
concat_ws(' ', episode, epoch_us(occurred_at), text);

-- Each name by which the erasure of an episode may know an event.
create or replace temp macro event_names(episode, event_id, occurred_at, copy_key, kind, text) as
list_append(copy_names(copy_key, occurred_at, kind, text), episode_id_of(episode, event_id, occurred_at));

-- A message, by what outlasts its text.
create or replace temp macro message_name(secret, tenant, subject, episode, occurred_at, place, kind) as
keyed_name(secret, tenant, subject, concat_ws(' ', episode, epoch_us(occurred_at), place, kind));

-- The requests of one message are dismissed together, and so have one id.
create or replace temp macro request_id_of(secret, tenant, subject, episode, occurred_at, place) as
left(message_name(secret, tenant, subject, episode, occurred_at, place, 'user'), 12);
