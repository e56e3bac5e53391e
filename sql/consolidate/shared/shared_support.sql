-- One row for each shared value: when each of its subjects first voted for it, and when it first was a fact.
-- materialized
with first_votes as (
    select
        tenant,
        predicate,
        compared(entity, false) as context,
        value,
        min(occurred_at) as voted_at
    from (
        select
            *,
            compared(pooled_votes.spelling, rules.is_case_sensitive) as value
        from pooled_votes
        inner join rules using (predicate)
    ) as valued
    group by tenant, predicate, context, value, subject
),

backed as (
    select
        plain_fact_id(tenant, '*', context, predicate, value) as fact_id,
        list_sort(list(voted_at)) as joined_at
    from first_votes
    group by tenant, predicate, context, value
)

select
    fact_id,
    backed.joined_at,
    min(round_intervals.valid_from) as first_held_at
from backed
left join round_intervals using (fact_id)
group by fact_id, backed.joined_at
