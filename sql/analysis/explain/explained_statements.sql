-- One row for each statement on the predicate, newest first. An ending that text gave is listed only if it ended
-- something that is, so that it never names a value which was asked to be forgotten.
-- variables: predicate
-- skip if empty: statements
-- then: no rows (episode varchar)
with said as (
    select * from statements
    where predicate = $predicate
),

shown as (
    select
        entity,
        value,
        arg_min(quote, (occurred_at, claim_no)) as first_quote,
        list(quote) as quotes
    from (
        select * from said
        where op = 'assert'
        union all by name
        select
            entity,
            value
        from observations
        where predicate = $predicate
    ) as evidence
    group by entity, value
)

select
    episode_id_of(said.episode, said.event_id, said.occurred_at) as episode,
    said.occurred_at as time,
    said.op,
    said.entity,
    if(is_stand_in(said.spelling), '(erased)', said.spelling) as object,
    said.confidence,
    said.quote,
    said.until,
    if(said.op = 'assert' and first_wordings.statement_key is not null, 'verdict_same', said.reason) as reason,
    case
        when said.op = 'assert' and first_wordings.statement_key is not null then shown.first_quote
        when list_contains(shown.quotes, said.earlier_quote) then said.earlier_quote
    end as earlier_quote,
    said.read_id,
    said.line
from said
left join shown on said.entity is not distinct from shown.entity and said.value = shown.value
left join first_wordings on said.statement_key = first_wordings.statement_key
where shown.value is not null or said.reason = 'source'
order by said.occurred_at desc, said.event_id desc, said.place desc, said.claim_no desc, said.op desc, said.value asc
