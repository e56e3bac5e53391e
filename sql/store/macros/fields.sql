-- How a field is stored. Ordinary text stands as it is. Numbers, lists and text that could be taken for them
-- stand as JSON, so that no type is lost.

create or replace temp macro is_bracketed(shown) as prefix(shown, '[') or prefix(shown, '{');

create or replace temp macro is_ordinary(shown) as
shown >= ':' and not is_bracketed(shown) and shown not in ('true', 'false', 'Infinity');

create or replace temp macro stored_field(typed) as
case
    when json_type(typed) = 'VARCHAR' and is_ordinary(typed ->> '$') then typed ->> '$'
    else nullif(typed::varchar, 'null')
end;

-- Names of columns ignore case, so `store.fields` puts a caret before each capital of a path.
create or replace temp macro field_value(fields, path) as
map_extract_value(fields::map (varchar, varchar), regexp_replace(path, '([A-Z^])', '^\1', 'g'));

create or replace temp macro source_of(fields) as map_extract_value(fields::map (varchar, varchar), ' source');

create or replace temp macro fields_json(fields) as
'{' || array_to_string(list_transform(
    list_filter(
        map_entries(fields::map (varchar, varchar)), lambda field: field.value is not null and field.key != ' source'
    ),
    lambda field: concat(
        to_json(regexp_replace(field.key, '\^(.)', '\1', 'g')), ':',
        if(is_ordinary(field.value), to_json(field.value)::varchar, field.value)
    )
), ',') || '}';

-- A JSON value as text. The number 17.0 is 17, as a table with gaps saves it; the text "17.0" stays.
create or replace temp macro json_text(raw) as
case
    when json_type(raw) = 'DOUBLE' then regexp_replace(json_extract_string(raw, '$'), '\.0$', '')
    else json_extract_string(raw, '$')
end;

-- A list's items, or the one value, as text.
create or replace temp macro field_items(stored) as
case
    when is_ordinary(stored) then [stored]
    when starts_with(stored, '[') then list_transform(stored::json::json[], lambda item: json_text(item))
    else [json_text(stored)]
end;

-- All that is stored of a record but its roles and its text, as one JSON object.
create or replace temp macro record_json(kind, fields, predicate, object, op, confidence, entity, until) as
case
    when kind = 'statement'
        then json_merge_patch(
            json_object('predicate', predicate, 'object', object, 'op', op, 'confidence', confidence, 'entity', entity),
            json_object('until', until)
        )::varchar
    when kind = 'memory'
        then json_merge_patch(
            json_object('predicate', predicate, 'object', object), json_object('entity', entity)
        )::varchar
    when kind in ('event', 'call', 'result') then fields_json(fields)
end;
