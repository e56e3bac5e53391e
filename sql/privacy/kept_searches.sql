-- One row for each standing request whose own words are gone, in the columns of `forget_requests`. It knows the words
-- that it names by keyed hash, and here gets back those that the subject's texts still have.
-- variables: secret
-- skip if empty: chat_requests where len(searches) > 0
-- then: no rows (tenant varchar, subject varchar)
with live as (
    select
        tenant,
        subject,
        request_id_of($secret, tenant, subject, episode, occurred_at, place) as request_id
    from made_statements
    where op = 'withhold'
),

searches as (
    select
        tenant,
        subject,
        request_id,
        asked_at,
        unnest(searches, max_depth := 2)  -- noqa: AL03
    from kept_requests
    anti join live using (tenant, subject, request_id)
    where not is_dismissed
),

texts as (
    select
        tenant,
        subject,
        list_concat(words_in(concat_ws(' ', object, spelling, entity)), [predicate], split(topics, ' ')) as words
    from made_statements
    semi join searches using (tenant, subject)
    union all
    select
        tenant,
        subject,
        words_in(text) as words
    from distinct_events
    semi join searches using (tenant, subject)
),

known as (
    select
        *,
        keyed_name($secret, tenant, subject, word) as word_key
    from (
        select distinct
            tenant,
            subject,
            unnest(words) as word
        from texts
    ) as used
),

forms as (
    select
        * exclude (word_keys),
        unnest(word_keys) as word_key
    from (
        select
            * exclude (word_keys),
            hash(request_id, predicate, word_keys) as request_key,
            generate_subscripts(word_keys, 1) as word_no,
            unnest(word_keys) as word_keys
        from searches
    ) as words
),

found as (
    select
        forms.* exclude (word_key),
        -- A hash is no word of any text, and so matches none.
        list(coalesce(known.word, forms.word_key) order by forms.word_key) as forms
    from forms
    left join known using (tenant, subject, word_key)
    group by all
)

select
    tenant,
    subject,
    request_key,
    request_id,
    asked_at as occurred_at,
    'withhold' as op,
    predicate,
    list(forms order by word_no) as words
from found
group by all
