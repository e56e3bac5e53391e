-- How endings, requests to forget and erasures find what they are about.

-- Both are about the subject, or about one entity. "My daughter" is also Nia, once Nia is known as a daughter,
-- and what "we" have given up, our systems have.
create or replace temp macro is_same_owner(entity, names, other, other_names) as
case
    when entity is null then other is null or list_contains(other_names, 'our')
    when other is null then false
    else list_contains(names, other) or list_contains(other_names, entity)
end;

-- A request in the user's own words may have one word that the statement lacks, if two others match.
create or replace temp macro is_about(gist, predicate, topic) as
len(topic) > 0
and len(list_intersect(gist, topic)) >= len(topic) - (predicate = 'note' and len(topic) > 2)::integer;

-- Inside a longer word too, unless the value is so short that most texts would match.
create or replace temp macro shows(text, wording) as
case
    when length(wording) < 4 then mentions(text, wording)
    else contains(compared(text, false), compared(wording, false))
end;

-- Whether a row of `matching_erasures` removes this fact or statement.
create or replace temp macro is_erased_value(secret, erased, said_predicate, said_object) as
coalesce(
    (
        said_predicate = erased.predicate
        and (
            len(erased.value_keys) = 0
            or is_erased_thing(secret, said_object, erased.tenant, erased.subject, erased.value_keys)
        )
    )
    or (
        said_predicate = 'note'
        and is_erased_thing(secret, said_object, erased.tenant, erased.subject, erased.note_keys)
    ),
    false
);

create or replace temp macro has_erased_value(secret, tenant, subject, erasures, value) as
coalesce(is_erased_thing(
    secret, value, tenant, subject, flatten(list_transform(erasures, lambda erasure: erasure.keys))
), false);

-- A stored field, less what these erasures of its path remove. One without keys removes every value.
create or replace temp macro without_erased(secret, tenant, subject, stored, erasures) as
case
    when coalesce(len(erasures), 0) = 0 then stored
    when list_contains(list_transform(erasures, lambda erasure: len(erasure.keys)), 0) then null
    when starts_with(stored, '[')
        then to_json(list_filter(
            stored::json::json[], lambda item: not has_erased_value(secret, tenant, subject, erasures, json_text(item))
        ))::varchar
    when not has_erased_value(secret, tenant, subject, erasures, field_items(stored)[1]) then stored
end;
