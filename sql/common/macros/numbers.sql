-- How text is read as a number. Decimals are exact, so long ids stay apart and sums do not depend on order.

-- An amount as people write it, such as 1,250.00, 84,50 or 1 250 €, in the form that a cast reads.
-- 1,250 has two readings, and gives null.
create or replace temp macro plain_number(raw) as
case
    when regexp_full_match(raw, '[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?') then raw
    when raw is not null
        then list_transform(
            [
                regexp_replace(
                    regexp_replace(
                        translate(raw, '０１２３４５６７８９．，＋－−', '0123456789.,+--'),
                        '[\s\pZ]*(\p{Sc}|^|$)[\s\pZ]*', '', 'g'
                    ),
                    -- Accountants write a debt as (5) or 5-.
                    '^(?:\((.*)\)|(.*)-)$', '-\1\2'
                )
            ],
            lambda bare: case
                when regexp_full_match(bare, '[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?') then bare
                when regexp_full_match(bare, '[+-]?[1-9]\d{0,2},\d{3}') then null
                when regexp_full_match(bare, '[+-]?[1-9]\d{0,2}((,\d\d)*(,\d{3})+|([\pZ''’]\d{3})+)(\.\d+)?')
                    then regexp_replace(bare, '[^\d.-]', '', 'g')
                when regexp_full_match(bare, '[+-]?(\d+|[1-9]\d{0,2}([.\pZ''’]\d{3})+)(,\d+)?')
                    then replace(regexp_replace(bare, '[^\d,-]', '', 'g'), ',', '.')
            end
        )[1]
end;

create or replace temp macro as_number(raw) as try_cast(plain_number(raw) as decimal(38, 18));

create or replace temp macro number_text(amount) as regexp_replace(amount::varchar, '\.0*$|(\.\d*[1-9])0+$', '\1');

-- What `where` compares for equality: 4 and 4.0 are one. With a leading zero, 007 is a code and not a number.
-- $4 and €4 stay apart.
create or replace temp macro equal_form(raw, is_case_sensitive) as
coalesce(
    case when not regexp_matches(raw, '^\s*0\d|[\p{Sc}(]') then as_number(raw)::varchar end,
    compared(raw, is_case_sensitive)
);

-- `bins` are in the order of their lower bounds.
create or replace temp macro bin_of(amount, bins) as list_filter(bins, lambda bin: bin.bound <= amount)[-1].label;
