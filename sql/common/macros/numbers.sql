-- How text is read as a number. Decimals are exact, so long ids stay apart and sums do not depend on order.

create or replace temp macro as_number(raw) as
try_cast(nullif(regexp_extract(raw, '^\s*([+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)\s*$', 1), '') as decimal(38, 18));

create or replace temp macro number_text(amount) as regexp_replace(amount::varchar, '\.0*$|(\.\d*[1-9])0+$', '\1');

-- What `where` compares for equality: 4 and 4.0 are one. With a leading zero, 007 is a code and not a number.
create or replace temp macro equal_form(raw, is_case_sensitive) as
coalesce(
    case when not regexp_matches(raw, '^\s*0\d') then as_number(raw)::varchar end, compared(raw, is_case_sensitive)
);

-- `bins` are in the order of their lower bounds.
create or replace temp macro bin_of(amount, bins) as list_filter(bins, lambda bin: bin.bound <= amount)[-1].label;
