-- How requests to forget and erasures find what they are about.

-- In a script without spaces, each character is a word.
create or replace temp macro words_in(text) as
list_sort(list_distinct(regexp_extract_all(
    lower(nfc_normalize(text)),
    '[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[^\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\pP\pZ\pS\pC]+'
)));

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
