-- How a value is taken from a record. `shown` is the value as text, which is cheap to get but has lost its
-- type. `typed` is the value as JSON. It costs another parse, so it is null unless the type is in doubt.

-- A spreadsheet saves a formula that found nothing as #N/A, in the language of its user.
create or replace temp macro is_spreadsheet_error(bare) as
list_contains(['#N/A', '#NV', '#N/D', '#N/B', '#DIV/0!', '#VALUE!', '#REF!', '#NAME?', '#NUM!', '#NULL!'], bare);

-- DuckDB would turn `list_contains` into a join, which is slower.
create or replace temp macro unless_among(shown, texts) as
case when list_position(texts, shown) is null then shown end;

create or replace temp macro present(shown, null_values) as
case when not (list_contains(null_values, shown) or is_spreadsheet_error(shown)) then shown end;

-- Data frames write a gap as NaN, and the whole numbers around it as 17.0. The first test is the cheap one.
create or replace temp macro may_be_float(shown) as (shown < ':' and ends_with(shown, '.0')) or shown = 'NaN';

create or replace temp macro float_text(shown) as nullif(regexp_replace(shown, '\.0$', ''), 'NaN');

create or replace temp macro scalar_text(shown, typed) as if(json_type(typed) = 'DOUBLE', float_text(shown), shown);

create or replace temp macro is_role_in_doubt(shown) as may_be_float(shown) or is_bracketed(shown);

-- A field keeps its type, so "17" and 17 differ. A record with no such text in quotes holds the number.
create or replace temp macro is_field_in_doubt(shown, record, has_escapes) as
case
    when shown = 'NaN' then true
    when is_ordinary(shown) or shown is null then false
    else has_escapes or is_role_in_doubt(shown) or contains(record, concat('"', shown, '"'))
end;

-- Nearly every value needs no cleaning, and in a record of plain ASCII a few comparisons show that.
-- Each path has its own copy of this, so it has no lambda, which is slow to plan.
create or replace temp macro cleaned(shown, typed, is_ascii) as
case
    when is_ascii and typed is null and shown >= '$' and not ends_with(shown, ' ') then shown
    when json_type(typed) = 'DOUBLE' then float_text(shown)
    when not is_spreadsheet_error(trim(shown)) then trimmed(shown)
end;

create or replace temp macro clean_text(raw, null_values) as
list_transform([trimmed(raw)], lambda bare: present(bare, null_values))[1];

-- The value as `store/macros/fields.sql` stores it, or null where `clean` is.
create or replace temp macro record_field(shown, clean, typed) as
case
    when clean is null then null
    when typed is null or is_ordinary(shown) then shown
    when starts_with(clean, '[') and json_valid(clean) then nullif(json(clean)::text, '[]')
    else typed::text
end;

create or replace temp macro is_nested(typed) as json_type(typed) in ('OBJECT', 'ARRAY');

create or replace temp macro key_part(clean) as coalesce(replace(replace(clean, '\', '\\'), '/', '\/'), '');

create or replace temp macro is_long_id(clean, longest) as
case when strlen(clean) > longest then length(clean) > longest end;

create or replace temp macro long_id_reason(role_name, longest) as
'the ' || role_name || ' is over the limit of ' || longest || ' characters';

create or replace temp macro quoted(raw) as if(strlen(raw) <= 40, ' "' || raw || '"', '');

create or replace temp macro is_object(record) as
case when record >= '{' then true else json_type(record) = 'OBJECT' end;

-- A change feed marks a deleted row with a time or a truth value. Where a time cannot be null, zero means none.
create or replace temp macro is_marked(clean) as not regexp_full_match(
    lower(clean), '|false|f|no?|null|none|nan|nat|#n/a|0(\.0+)?|(0000-00-00|0001-01-01|1970-01-01).*'
);

-- `marks` and `change_types` are JSON pointers. Only a record that has the word is parsed again.
create or replace temp macro has_deleted_mark(record, marks, change_types, null_values) as
case
    when contains(record, 'delete') or contains(record, 'DELETE')
        then
            len(list_filter(
                try(json_extract_string(record, marks)),
                lambda mark: is_marked(trim(mark)) and not list_contains(null_values, mark)
            )) > 0
            or list_has_any(try(json_extract_string(record, change_types)), ['delete', 'DELETE'])
end;

-- A number or a time as text that sorts as it does.
create or replace temp macro sortable(raw) as
coalesce(
    lpad(coalesce(try_cast(raw as decimal(38, 9)), epoch_us(try_cast(raw as timestamptz)))::text, 39, '0'), raw, ''
);

-- A record's positions in its feed, and then `u` if it is marked as an update. Both lists are of JSON pointers.
create or replace temp macro revision_of(record, positions, marks) as
nullif(rtrim(concat(
    array_to_string(list_transform(try(json_extract_string(record, positions)), lambda raw: sortable(raw)), ' '),
    if(list_has_any(try(json_extract_string(record, marks)), ['update_postimage', 'update', 'UPDATE', 'u']), ' u', '')
)), '');

-- A lookup table's value, as `store/macros/fields.sql` stores it.
create or replace temp macro lookup_cell(typed, null_values) as
case when clean_text(scalar_text(typed ->> '$', typed), null_values) is not null then stored_field(typed) end;
