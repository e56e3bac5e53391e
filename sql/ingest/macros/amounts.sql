-- Amounts that have two readings: 1,250 may be a little over one, or over a thousand. Each macro takes a field as
-- it is stored, or JSON, so it finds the items of a list too. A JSON number has one reading, and is passed over.

-- The groups are the text before the mark, and the text after it.
create or replace temp macro two_readings(mark) as
'((?:"|^\p{Sc})[\s\pZ\p{Sc}(+−-]*[1-9]\d{0,2})[' || mark || '](\d{3}[\s\pZ\p{Sc})-]*(?:"|$))';

-- The first such amount, or null. A dot is in doubt only where decimal commas are usual.
create or replace temp macro ambiguous_amount(stored, has_semicolons) as
nullif(trim(case
    when has_semicolons or contains(stored, '€') then regexp_extract(stored, two_readings('.,'))
    when contains(stored, ',') then regexp_extract(stored, two_readings(','))
end, '"'), '');

create or replace temp macro with_decimal_mark(stored, mark) as
regexp_replace(
    regexp_replace(stored, two_readings(if(mark = ',', '.', ',')), '\1\2', 'g'), two_readings(','), '\1.\2', 'g'
);

-- The amount is not quoted, since it may be sensitive.
create or replace temp macro ambiguity_reason(amount, path) as
'an amount in `' || path || '` is written like 1' || regexp_extract(amount, '[.,]') || '250, '
|| 'which could have decimals or thousands. Set the source''s `decimal_mark` to ''.'' or '',''';

-- Whether the field holds digits that are no number, such as 12 kg. Words, such as "none", are simply no amount.
create or replace temp macro has_unread_amount(stored) as
case
    when not regexp_full_match(stored, '"?-?\d{1,18}(\.\d+)?"?')
        then len(list_filter(
            field_items(stored), lambda item: regexp_matches(item, '\pN') and as_number(item) is null
        )) > 0
end;

-- What `derive` casts to a number. Text that is no amount stays as it is, so that the cast fails.
create or replace temp macro number_or_text(raw) as coalesce(plain_number(raw), raw);
