-- How ids and values are trimmed and compared.

-- The test spares clean text the regular expression, which is several times slower.
create or replace temp macro trimmed(raw) as
case
    when unicode(raw) between 33 and 126 and unicode(raw[-1]) between 33 and 126 then raw
    else nullif(regexp_replace(raw, '^[\s\pZ\x{feff}]+|[\s\pZ\x{feff}]+$', '', 'g'), '')
end;

-- A macro repeats its argument wherever it uses it, and planning pays for each copy. So this avoids `trimmed`.
create or replace temp macro compared(raw, is_case_sensitive) as
regexp_extract_all(
    regexp_replace(nfc_normalize(if(is_case_sensitive, raw, lower(raw))), '[\s\pZ]+', ' ', 'g'),
    '(?s)[^ \x{feff}](?:.*[^ \x{feff}])?'
)[1];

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
