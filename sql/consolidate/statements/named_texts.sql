-- One row for each statement and message that a request names, with the next such request or, after the last, the one
-- that still stands. Equal requests are one search, and a search starts from its rarest words, so time grows in
-- proportion to the texts.
with requests as materialized (
    select
        requests.*,
        own.text_no,
        dense_rank() over (
            order by requests.tenant, requests.subject, requests.words, requests.predicate, requests.entity
        ) as search_no
    from forget_requests as requests
    inner join searched_texts as own
        on
            requests.tenant = own.tenant
            and requests.subject = own.subject
            and requests.request_key = own.statement_key
    where requests.words is not null
),

searches as (
    select distinct
        search_no,
        tenant,
        subject,
        predicate,
        compared(entity, false) as entity,
        words,
        (len(words) > 2)::integer as may_lack
    from requests
),

-- Every text holds the empty word, which is all that a request for everything asks for.
postings as materialized (
    select
        tenant,
        subject,
        text_no,
        unnest(list_distinct(list_append(words, ''))) as word
    from searched_texts
    where kind is not null or op in ('assert', 'remember')
),

frequencies as (
    select
        tenant,
        subject,
        word,
        count(*) as texts
    from postings
    group by tenant, subject, word
),

alternatives as (
    select
        search_no,
        tenant,
        subject,
        may_lack,
        unnest(list_append(words, [''])) as forms
    from searches
),

asked_words as (
    select
        *,
        unnest(forms) as word
    from alternatives
),

sizes as (
    select
        asked_words.search_no,
        asked_words.tenant,
        asked_words.subject,
        asked_words.may_lack,
        asked_words.forms,
        coalesce(sum(frequencies.texts), 0) as texts
    from asked_words
    left join frequencies using (tenant, subject, word)
    group by all
),

rarest as (
    select
        search_no,
        tenant,
        subject,
        unnest(forms) as word
    from (
        select * from sizes
        qualify row_number() over (partition by search_no order by texts, forms) <= 1 + may_lack
    ) as smallest
),

matches as (
    select distinct
        searches.search_no,
        texts.text_no,
        texts.op
    from rarest
    inner join postings using (tenant, subject, word)
    inner join searches on rarest.search_no = searches.search_no
    inner join searched_texts as texts on postings.text_no = texts.text_no
    where
        len(list_filter(searches.words, lambda forms: not list_has_any(texts.words, forms))) <= searches.may_lack
        -- "Forget that I am allergic to nuts" is not about my son's allergy.
        and (
            searches.predicate = 'note'
            or texts.op is distinct from 'assert'
            or searches.entity is not distinct from compared(texts.entity, false)
            or searches.entity = texts.role
        )
),

timelines as (
    select * from matches
    union all by name
    select
        search_no,
        text_no,
        op,
        request_key
    from requests
),

covered as (
    select
        text_no,
        op,
        last_value(request_key ignore nulls) over (partition by search_no order by text_no desc) as next_key,
        last_value(if(op = 'withhold', request_key, null) ignore nulls) over so_far as standing_key,
        last_value(if(op in ('withhold', 'remember'), op, null) ignore nulls) over so_far = 'withhold' as is_standing
    from timelines
    window so_far as (partition by search_no order by text_no)
)

select
    text_no,
    coalesce(next_key, standing_key) as request_key
from covered
where coalesce(op, 'assert') = 'assert' and (next_key is not null or is_standing)
