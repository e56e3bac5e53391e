-- One row for each request to forget and each statement, message or value with votes that it covers.
-- skip if empty: forget_requests
-- then: no rows (tenant varchar, subject varchar, kind varchar, reason varchar, request_key ubigint,
--   statement_key ubigint, message_key varchar, predicate varchar, value varchar, cutoff timestamptz,
--   stand_in varchar)
with requests as (
    select
        requests.*,
        own.text_no,
        own.turn_no
    from forget_requests as requests
    inner join searched_texts as own
        on
            requests.tenant = own.tenant
            and requests.subject = own.subject
            and requests.request_key = own.statement_key
),

turns_beside as (
    select
        texts.text_no,
        requests.request_key
    from requests
    inner join searched_texts as texts
        on
            requests.tenant = texts.tenant
            and requests.subject = texts.subject
            and requests.episode is not distinct from texts.episode
            and requests.turn_no + if(requests.object = '^', -1, 1) = texts.turn_no
    where
        requests.object in ('^', '>')
        -- A log without episodes has only the clock to tell its conversations apart.
        and (requests.episode is not null or abs(epoch(requests.occurred_at - texts.occurred_at)) <= 1800)
),

user_messages as (
    select * from searched_texts
    where kind = 'user'
),

last_said as (
    select
        texts.text_no,
        requests.request_key
    from requests
    asof inner join user_messages as earlier
        on
            requests.tenant = earlier.tenant
            and requests.subject = earlier.subject
            and requests.text_no > earlier.text_no
    inner join searched_texts as texts
        on
            earlier.tenant = texts.tenant
            and earlier.subject = texts.subject
            and earlier.message_key = texts.message_key
    where requests.object = '<'
),

conversations as (
    select
        texts.text_no,
        min(requests.request_key) as request_key
    from requests
    inner join searched_texts as texts using (tenant, subject, episode)
    where requests.object = '='
    group by texts.text_no
),

beside as (
    select
        texts.text_no,
        requests.request_key
    from requests
    inner join searched_texts as texts using (tenant, subject, message_key)
    where
        texts.kind = 'user'
        or requests.object = '='
        or (
            requests.object = '.'
            and (contains(requests.quote, texts.quote) or contains(texts.quote, requests.quote))
        )
),

covered as materialized (
    select
        searched_texts.*,
        found.request_key
    from (
        select * from named_texts
        union
        select * from turns_beside
        union
        select * from last_said
        union
        select * from conversations
        union
        select * from beside
        union
        select
            judged.text_no,
            verdict_requests.request_key
        from verdict_requests
        inner join searched_texts as judged using (tenant, subject, statement_key)
    ) as found
    inner join searched_texts using (text_no)
    where coalesce(searched_texts.op, 'assert') = 'assert'
),

message_words as (
    select
        tenant,
        subject,
        text_no,
        words,
        unnest(words) as word
    from searched_texts
    where kind is not null
),

covered_values as (
    select
        tenant,
        subject,
        words_in(object) as words,
        -- The longest is the likeliest to be rare.
        list_max(list_transform(words_in(object), lambda word: { 'size': len(word), 'word': word }))['word'] as word,
        arg_max(request_key, text_no) as request_key
    from covered
    where op = 'assert' and predicate not in ('note', 'standing_instruction')
    group by tenant, subject, object
),

-- "Forget my employer" also covers the earlier messages that name it.
repeats as (
    select
        said.text_no,
        covered_values.request_key
    from message_words as said
    inner join covered_values using (tenant, subject, word)
    inner join requests using (tenant, subject, request_key)
    where
        requests.words is not null
        and said.text_no < requests.text_no
        and list_has_all(said.words, covered_values.words)
),

turns as (
    select distinct
        texts.tenant,
        texts.subject,
        texts.episode,
        texts.turn_no,
        texts.message_key,
        found.request_key
    from (
        select * from repeats
        union all
        select
            text_no,
            request_key
        from covered
    ) as found
    inner join searched_texts as texts using (text_no)
    where texts.message_key is not null
)

select
    tenant,
    subject,
    'statement' as kind,
    'request' as reason,
    request_key,
    statement_key
from covered
where op = 'assert'

union all by name

-- A message goes with the agent's answer to it.
select distinct
    messages.tenant,
    messages.subject,
    'message' as kind,
    'request' as reason,
    turns.request_key,
    messages.message_key
from turns
inner join searched_texts as messages
    on
        turns.tenant = messages.tenant
        and turns.subject = messages.subject
        and turns.episode is not distinct from messages.episode
        and turns.turn_no = messages.turn_no
where messages.message_key = turns.message_key or (messages.kind = 'assistant' and messages.episode is not null)

union all by name

select
    *,
    'votes' as kind,
    'request' as reason
from requested_votes
