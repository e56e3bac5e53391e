-- One row for each of `decided_corrections` that stands, under the present rules. They hold at every `as_of`.
-- variables: as_of
-- materialized
with spellings as (
    select
        decided.*,
        rules.is_many,
        rules.is_sensitive,
        rules.is_case_sensitive,
        spelled(decided.object, rules.aliases, rules.is_case_sensitive) as spelling
    from decided_corrections as decided
    left join rules as own on decided.predicate = own.predicate
    inner join rules on rules.predicate = coalesce(own.predicate, '')
)

select
    fact_id_of(is_sensitive, tenant, subject, entity, predicate, compared(spelling, is_case_sensitive))
        as fact_id,
    tenant,
    subject,
    predicate,
    sealed_if(is_sensitive, spelling, tenant, subject) as object,
    entity,
    is_pin,
    is_sensitive,
    -- A pin of a single-valued predicate, and a removal that names no value, cover the whole ballot.
    spelling is null or (is_pin and not is_many) as covers_ballot,
    least(decided_at, $as_of) as decided_at,
    correction_no
from spellings
-- The newest word on a value stands.
qualify row_number() over (partition by fact_id order by correction_no desc) = 1
