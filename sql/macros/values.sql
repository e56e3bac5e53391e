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
