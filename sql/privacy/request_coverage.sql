-- One row for each statement, message and voted value that a request in chat covers, by the request's id.
select distinct
    covered.tenant,
    covered.subject,
    requests.request_id,
    covered.kind,
    covered.statement_key,
    covered.message_key,
    covered.predicate,
    covered.value
from request_exclusions as covered
inner join forget_requests as requests using (tenant, subject, request_key)
