-- One row for each statement, and each predicate or value with votes, that an erasure keeps out.
-- variables: secret
select
    said.tenant,
    said.subject,
    'statement' as kind,
    'erasure' as reason,
    said.statement_key
from made_statements as said
semi join matching_erasures as erased
    on
        said.tenant = erased.tenant
        and said.subject = erased.subject
        and said.occurred_at <= erased.cutoff
        and (
            is_erased_value($secret, erased, said.predicate, said.object)
            or is_erased_thing($secret, said.entity, erased.tenant, erased.subject, erased.thing_keys)
        )

union all by name

select
    tenant,
    subject,
    'votes' as kind,
    'erasure' as reason,
    predicate,
    value,
    cutoff
from erased_votes
