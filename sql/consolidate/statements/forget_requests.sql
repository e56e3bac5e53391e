-- One row for each request to forget. Its `object` is `*` for everything or for a whole predicate, `^` for the user's
-- last message, `>` for their next, `=` for the conversation, `.` for what its own quote says, and otherwise what it
-- names. A text is about it if it has a word of each list in `words`. Of three or more lists, it may lack one.
-- materialized
select
    tenant,
    subject,
    statement_key as request_key,
    message_key,
    claim_no,
    occurred_at,
    place,
    episode,
    quote,
    op,
    entity,
    predicate,
    object,
    case
        when words is not null then list_transform(split(words, ' '), lambda forms: split(forms, '|'))
        when object = '*' then if(predicate = 'note', [], [[predicate]])
        else nullif(list_transform(words_in(object), lambda word: [word]), [])
    end as words
from made_statements
where op in ('forget', 'withhold')
