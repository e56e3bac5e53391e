-- How requests to forget and sensitive values are found in text.

-- In a script without spaces, each character is a word.
create or replace temp macro words_in(text) as
list_sort(list_distinct(regexp_extract_all(
    lower(nfc_normalize(text)),
    '[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[^\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\pP\pZ\pS\pC]+'
)));

-- Inside a longer word too, unless the value is so short that most texts would match.
create or replace temp macro shows(text, wording) as
case
    when length(wording) < 4 then mentions(text, wording)
    else contains(compared(text, false), compared(wording, false))
end;
