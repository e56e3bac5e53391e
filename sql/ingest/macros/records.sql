-- How a value is taken from a record. `shown` is the value as text, which is cheap to get but has lost its
-- type. `typed` is the value as JSON; it costs another parse, so it is looked at only when the type matters.

create or replace temp macro present(shown, null_values) as
case when not list_contains(null_values, shown) then shown end;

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
create or replace temp macro cleaned(shown, typed, is_ascii, null_values) as
case
    when
        is_ascii and shown >= '!' and not ends_with(shown, ' ') and not ends_with(shown, '.0')
        and shown != 'NaN' and not list_contains(null_values, shown)
        then shown
    when shown is not null
        then list_transform([scalar_text(shown, typed)], lambda raw: present(trimmed(raw), null_values))[1]
end;

-- The value as `macros/fields.sql` stores it, or null where `clean` is.
create or replace temp macro record_field(record, has_escapes, shown, clean, typed) as
case
    when clean is null then null
    when is_ordinary(shown) then shown
    when starts_with(clean, '[') and json_valid(clean) then nullif(json(clean)::text, '[]')
    when not (has_escapes or contains(record, concat('"', shown, '"'))) then shown
    else typed::text
end;

create or replace temp macro key_part(clean) as coalesce(replace(replace(clean, '\', '\\'), '/', '\/'), '');

create or replace temp macro is_long_id(clean, longest) as
case when strlen(clean) > longest then length(clean) > longest end;

create or replace temp macro long_id_reason(role_name, longest) as
'the ' || role_name || ' is over the limit of ' || longest || ' characters';

create or replace temp macro quoted(raw) as if(strlen(raw) <= 40, ' "' || raw || '"', '');

create or replace temp macro is_object(record) as
case when record >= '{' then true else json_type(record) = 'OBJECT' end;

-- A lookup table's value, as `macros/fields.sql` stores it.
create or replace temp macro lookup_cell(typed, null_values) as
case when present(trimmed(scalar_text(typed ->> '$', typed)), null_values) is not null then stored_field(typed) end;
