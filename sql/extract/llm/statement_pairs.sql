-- One row for each claim of a model and each earlier statement that it may be about: at most `most_pairs` a claim.
-- A statement scores for each cue that it shares with the claim, and the more, the fewer have had that cue since.
-- Nothing later than the claim has a say.
-- variables: most_pairs
-- materialized
with cues as (
    select
        tenant,
        subject,
        number,
        predicate,
        is_earlier,
        is_later,
        -- Everything shares the empty cue, and a note may be about any typed fact. A word's start stands for all
        -- its forms, in any language.
        unnest(list_distinct(list_concat(
            ['', '!', '#' || lower(entity)],
            list_transform(list_append(split(coalesce(topics, predicate), ' '), predicate), lambda name: '@' || name),
            list_transform(
                regexp_extract_all(value, '\p{Han}|[^\p{Han}\pP\pS\pZ]{2,}'), lambda word: left(word, 5)
            )
        ))) as cue
    from pairable_statements
    where is_earlier or is_later
),

ranked as materialized (
    select
        *,
        is_earlier and (cue != '!' or predicate != 'note') as is_holder,
        count(*) filter (where is_holder) over (
            partition by tenant, subject, cue order by number rows between unbounded preceding and 1 preceding
        ) as holders
    from cues
),

-- Only a cue's latest holders are tried, so the work grows with the claims and not with their square.
tried as (
    select
        *,
        unnest(range(greatest(holders - $most_pairs, 0), holders)) as holder_no
    from ranked
    where is_later
),

scores as (
    select
        tried.number as later_no,
        earlier.number as earlier_no,
        sum(1000000 // (tried.holders - tried.holder_no)) as score
    from tried
    inner join ranked as earlier
        on
            tried.tenant = earlier.tenant
            and tried.subject = earlier.subject
            and tried.cue = earlier.cue
            and tried.holder_no = earlier.holders
    where earlier.is_holder
    group by all
)

select
    later.tenant,
    later.subject,
    later.message_key,
    later_key_of(later.entity, later.predicate, later.object, later.op) as later_key,
    earlier_key_of(earlier.occurred_at, earlier.entity, earlier.predicate, earlier.object) as earlier_key,
    scores.later_no,
    scores.earlier_no
from scores
inner join pairable_statements as later on scores.later_no = later.number
inner join pairable_statements as earlier on scores.earlier_no = earlier.number
where
    later.message_key is distinct from earlier.message_key
    and (later.entity, later.predicate, later.value, later.op)
    is distinct from (earlier.entity, earlier.predicate, earlier.value, earlier.op)
qualify row_number() over (
    partition by scores.later_no order by scores.score desc, scores.earlier_no desc
) <= $most_pairs
-- An erased value keeps its place, so that an erasure brings no new pair in.
and not is_stand_in(later.object) and not is_stand_in(earlier.object)
