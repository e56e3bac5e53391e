-- One row for each request to forget and each statement that it covers by a model's verdict, in whatever words.
-- skip if empty: applied_verdicts
-- then: no rows (tenant varchar, subject varchar, statement_key ubigint, request_key ubigint)
select
    said.tenant,
    said.subject,
    said.statement_key,
    request.request_key
from judged_pairs
inner join forget_requests as request
    on
        judged_pairs.tenant = request.tenant
        and judged_pairs.subject = request.subject
        and judged_pairs.statement_key = request.request_key
inner join owned_statements as earlier
    on
        judged_pairs.tenant = earlier.tenant
        and judged_pairs.subject = earlier.subject
        and judged_pairs.earlier_statement_key = earlier.statement_key
inner join owned_statements as said
    on
        earlier.tenant = said.tenant
        and earlier.subject = said.subject
        and earlier.entity is not distinct from said.entity
        and earlier.predicate = said.predicate
        and earlier.value = said.value
where
    judged_pairs.verdict = 'ends'
    and said.op = 'assert'
    and said.occurred_at <= request.occurred_at
