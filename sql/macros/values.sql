-- How ids and values are trimmed and compared.

-- The test spares clean text the regular expression, which is several times slower.
create or replace temp macro trimmed(raw) as
case
    when unicode(raw) between 33 and 126 and unicode(raw[-1]) between 33 and 126 then raw
    else nullif(regexp_replace(raw, '^[\s\pZ\x{feff}]+|[\s\pZ\x{feff}]+$', '', 'g'), '')
end;

create or replace temp macro compared(raw, is_case_sensitive) as
regexp_replace(
    nfc_normalize(case when is_case_sensitive then trimmed(raw) else lower(trimmed(raw)) end),
    '[\s\pZ]+', ' ', 'g'
);

-- A JSON value as text. The number 17.0 is 17, as a table with gaps saves it; the text "17.0" stays.
create or replace temp macro json_text(raw) as
case
    when json_type(raw) = 'DOUBLE' then regexp_replace(json_extract_string(raw, '$'), '\.0$', '')
    else json_extract_string(raw, '$')
end;

-- A list's items, or the one value, as text.
create or replace temp macro json_items(raw) as
case
    when json_type(raw) = 'ARRAY' then list_transform(raw::json[], lambda item: json_text(item))
    else [json_text(raw)]
end;

create or replace temp macro field_value(fields, path) as
json_extract(fields, '/' || replace(replace(path, '~', '~0'), '/', '~1'));

create or replace temp macro alias_name(raw, aliases, is_case_sensitive) as
list_filter(
    aliases, lambda entry: compared(entry.alias, is_case_sensitive) = compared(raw, is_case_sensitive)
)[1].name;

-- The spelling that a value votes under.
create or replace temp macro spelled(raw, aliases, is_case_sensitive) as
coalesce(alias_name(raw, aliases, is_case_sensitive), trimmed(raw));

-- A value and its aliases.
create or replace temp macro wordings_of(raw, aliases, is_case_sensitive) as
list_append(list_transform(
    list_filter(aliases, lambda other: other.name = alias_name(raw, aliases, is_case_sensitive)),
    lambda other: other.alias
), raw);

-- Whole words only, in the scripts that put spaces between words.
create or replace temp macro mentions(text, words) as
case
    when contains(compared(text, false), compared(words, false))
        then regexp_matches(
            compared(text, false),
            '(^|[^\p{Latin}\p{Cyrillic}\p{Greek}\pN])'
            || regexp_escape(compared(words, false))
            || '($|[^\p{Latin}\p{Cyrillic}\p{Greek}\pN])'
        )
    else false
end;

create or replace temp macro without_fields(fields, paths) as
json_merge_patch(fields, to_json(map_from_entries(
    list_transform(list_distinct(coalesce(paths, [])), lambda path: (path, null))
)))::varchar;
