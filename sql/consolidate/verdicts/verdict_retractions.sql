-- One row for each earlier value that, by a model's verdict, a later statement ends or replaces.
-- skip if empty: applied_verdicts
-- then: no rows (tenant varchar, subject varchar)
select
    later.* replace (earlier.entity as entity, earlier.predicate as predicate, earlier.spelling as object),
    if(judged_pairs.verdict = 'ends', 'verdict_ends', 'verdict_replaces') as reason,
    coalesce(earlier.quote, earlier.object) as earlier_quote
from judged_pairs
inner join owned_statements as later using (tenant, subject, statement_key)
inner join owned_statements as earlier
    on
        judged_pairs.tenant = earlier.tenant
        and judged_pairs.subject = earlier.subject
        and judged_pairs.earlier_statement_key = earlier.statement_key
where
    judged_pairs.verdict in ('ends', 'replaces')
    and later.op in ('assert', 'retract')
    -- The statement itself says so already, or says the same.
    and (later.entity, later.predicate, later.value) is distinct from (earlier.entity, earlier.predicate, earlier.value)
