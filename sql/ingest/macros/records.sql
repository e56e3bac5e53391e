-- How a value is taken from a record. `shown` is the value as text, which is cheap to get but has lost its
-- type. `typed` is the value as JSON; it costs another parse, so it is looked at only when the type matters.

create or replace temp macro present(shown) as
case when not list_contains(getvariable('null_values'), shown) then shown end;

-- The two opening brackets differ in one bit.
create or replace temp macro is_bracketed(shown) as unicode(shown) | 32 = unicode('{');

create or replace temp macro is_nested(shown, typed) as
case when is_bracketed(shown) then json_type(typed) != 'VARCHAR' else false end;

-- Data frames write a gap as NaN, and the whole numbers around it as 17.0.
create or replace temp macro scalar_text(shown, typed) as
case
    when not (ends_with(shown, '.0') or shown = 'NaN') then shown
    when shown is null then null
    when json_type(typed) = 'DOUBLE' then nullif(regexp_replace(shown, '\.0$', ''), 'NaN')
    else shown
end;

-- Nearly every value needs no cleaning, and in a record of plain ASCII a few comparisons show that.
create or replace temp macro cleaned(shown, typed, is_ascii) as
case
    when
        is_ascii and shown >= '!' and not ends_with(shown, ' ') and not ends_with(shown, '.0')
        and shown != 'NaN' and not list_contains(getvariable('null_values'), shown)
        then shown
    when shown is not null
        then list_transform([scalar_text(shown, typed)], lambda raw: present(trimmed(raw)))[1]
end;

-- `"key":value`, or null where `clean` is.
create or replace temp macro json_member(key_text, record, has_escapes, shown, clean, typed) as
case
    when clean is null then null
    when unicode(clean) > 57 and not is_bracketed(clean) and clean not in ('true', 'false', 'Infinity')
        then if(has_escapes, concat(key_text, to_json(shown)), concat(key_text, '"', shown, '"'))
    when starts_with(clean, '[') and json_valid(clean) then key_text || nullif(json(clean)::text, '[]')
    when not (has_escapes or contains(record, concat('"', shown, '"'))) then concat(key_text, shown)
    else concat(key_text, typed)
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
case when record >= '{' then true else json_type(record) = 'OBJECT' end;
