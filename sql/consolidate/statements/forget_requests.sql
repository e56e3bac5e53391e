-- One row for each request to forget. Its `object` is `*` for everything or for a whole predicate, `=` for the
-- conversation, `^` and `>` for the user's last and next message in it, `<` for their last in any, `.` for what its own
-- quote says, and otherwise what it names.
-- A text is about it if it has a word of each list in `words`. Of three or more lists, it may lack one.
-- One that was dismissed is left out, and one whose words were erased comes from `kept_searches`.
-- variables: secret
-- materialized
-- skip if empty: main.claims where op in ('forget', 'withhold')
-- skip if empty: chat_requests where len(searches) > 0
-- then: no rows (tenant varchar, subject varchar, request_key ubigint, request_id varchar, message_key varchar,
--   claim_no integer, occurred_at timestamptz, place integer, episode varchar, quote varchar, op varchar,
--   entity varchar, predicate varchar, object varchar, words varchar[][])
with dismissed as (
    select * from kept_requests
    where is_dismissed
),

made as (
    select
        *,
        request_id_of($secret, tenant, subject, episode, occurred_at, place) as request_id
    from made_statements
    where op in ('forget', 'withhold')
)

select
    tenant,
    subject,
    statement_key as request_key,
    request_id,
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
from made
anti join dismissed using (tenant, subject, request_id)

union all by name

select * from kept_searches
