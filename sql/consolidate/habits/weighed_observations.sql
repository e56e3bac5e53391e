-- One row for each observation that may vote, of the predicates whose `vote` is not `last`, with its weight.
with amounts as (
    select
        spelling_no,
        -- The narrower type leaves room for a sum.
        try_cast(as_number(value) as decimal(28, 9)) as amount
    from shown_spellings
)

select
    seen.ballot_no,
    case
        when seen.episode_key is not null then seen.episode_key
        -- Without an id or an episode, observations equal in time and value are one, unless whole records count.
        when topics.vote = 'first' then hash(seen.event_no, seen.value_no)
        else hash(seen.name_no)
    end as episode_key,
    topics.vote,
    case when topics.vote not in ('count', 'sum') then seen.value_no end as value_no,
    seen.spelling_no,
    seen.item_count * if(topics.vote = 'sum', amounts.amount, 1) as amount,
    {
        'occurred_at': seen.occurred_at,
        'has_id': seen.has_id,
        'moment': seen.moment,
        'choice_no': seen.choice_no,
        'event_no': seen.event_no
    } as place
from eligible_observations as seen
inner join topics on topic_of(seen.ballot_no) = topics.topic_no
inner join amounts on seen.spelling_no = amounts.spelling_no
where not seen.is_last and (topics.vote != 'sum' or amounts.amount is not null)
