-- One row for each of `statement_pairs` on which this model has given no verdict, with both sides as it is to see them.
-- variables: prompt_keys
with sides as (
    select
        number,
        {
            'number': number, 'date': strftime(occurred_at, '%Y-%m-%d'), 'about': entity, 'predicate': predicate,
            'object': object, 'op': if(op = 'withhold', 'forget', op), 'quote': quote
        } as side
    from pairable_statements
),

judged as (
    select * from llm_verdicts
    where list_contains($prompt_keys::varchar[], prompt_key)
)

select
    pairs.tenant,
    pairs.subject,
    pairs.message_key,
    pairs.later_key,
    pairs.earlier_key,
    later.side as later,
    earlier.side as earlier
from statement_pairs as pairs
anti join judged using (tenant, subject, message_key, later_key, earlier_key)
inner join sides as later on pairs.later_no = later.number
inner join sides as earlier on pairs.earlier_no = earlier.number
-- Two sources may hold one message.
qualify
    row_number() over (
        partition by pairs.tenant, pairs.subject, pairs.message_key, pairs.later_key, pairs.earlier_key
        order by pairs.later_no
    ) = 1
order by pairs.later_no, pairs.earlier_no
