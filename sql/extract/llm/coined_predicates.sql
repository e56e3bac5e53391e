-- One row for each subject of `owed_conversations` with predicates that the model made up.
-- variables: extractor, known
select
    claims.tenant,
    claims.subject,
    list_sort(list(distinct claims.predicate)) as predicates
from claims
semi join owed_conversations using (tenant, subject)
where claims.extractor = $extractor and not list_contains($known::varchar[], claims.predicate)
group by claims.tenant, claims.subject
