-- One row for each value of a one-valued predicate that an excluded statement replaced. The fold never sees that
-- statement, and would let the earlier value stand.
-- skip if empty: exclusions where kind = 'statement'
-- then: no rows (tenant varchar, subject varchar)
with lasting as (
    select
        said.*,
        lag(said.spelling) over by_topic as earlier_spelling,
        lag(said.value) over by_topic as earlier_value
    from owned_statements as said
    inner join rules using (predicate)
    where said.op = 'assert' and said.until is null and not rules.is_many
    window by_topic as (
        partition by said.tenant, said.subject, said.entity, said.predicate
        order by said.occurred_at, said.event_id, said.place, said.claim_no, said.value
    )
)

select
    lasting.* exclude (earlier_spelling, earlier_value) replace (lasting.earlier_spelling as object),
    'replaced' as reason
from lasting
semi join exclusions using (tenant, subject, statement_key)
where lasting.earlier_value != lasting.value
