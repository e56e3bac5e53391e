-- How a value is taken from a record. `shown` is the value as text, which is cheap to get but has lost its
-- type. `typed` is the value as JSON; it costs another parse, so it is looked at only when the type matters.

create or replace temp macro present(shown) as
case when not list_contains(getvariable('null_values'), shown) then shown end;

create or replace temp macro is_bracketed(shown) as starts_with(shown, '{') or starts_with(shown, '[');

create or replace temp macro is_nested(shown, typed) as
case when is_bracketed(shown) then json_type(typed) != 'VARCHAR' else false end;

-- Data frames write a gap as NaN, and the whole numbers around it as 17.0.
create or replace temp macro scalar_text(shown, typed) as
case when ends_with(shown, '.0') or shown = 'NaN' then json_text(nullif(typed::text, 'NaN')) else shown end;

-- `clean` is `shown` once trimmed, or null if it stands for no value.
create or replace temp macro field_json(record, shown, clean, typed) as
case
    when clean is null then null
    when starts_with(clean, '[') then if(json_valid(clean), nullif(json(clean)::text, '[]'), to_json(shown)::text)
    when starts_with(clean, '{') then typed::text
    when unicode(shown) > 57 and shown not in ('true', 'false', 'Infinity') then to_json(shown)::text
    when not contains(record, '\') and not contains(record, '"' || shown || '"') then shown
    else typed::text
end;

create or replace temp macro key_part(clean) as coalesce(replace(replace(clean, '\', '\\'), '/', '\/'), '');

create or replace temp macro is_long_id(clean) as
case when strlen(clean) > getvariable('max_id_length') then length(clean) > getvariable('max_id_length') end;

create or replace temp macro long_id_reason(role_name) as
'the ' || role_name || ' is over the limit of ' || getvariable('max_id_length') || ' characters';

create or replace temp macro has_long_value(fields) as
list_max(list_transform(json_extract_string(fields, '$.*'), lambda held: strlen(held)))
> getvariable('max_value_bytes');

create or replace temp macro quoted(raw) as if(strlen(raw) <= 40, ' "' || raw || '"', '');

create or replace temp macro is_object(record) as
case when starts_with(record, '{') then true else json_type(record) = 'OBJECT' end;
