-- One row for each statement as it was made, by a `statements` source or by a message's claims.
-- materialized
select
    tenant,
    subject,
    entity,
    predicate,
    object,
    op,
    coalesce(confidence, 0.9) as confidence,
    until,
    occurred_at,
    source,
    event_id,
    episode,
    place,
    0 as claim_no,
    null as quote,
    null as introduces,
    message_key,
    read_id,
    line
from distinct_events
where kind = 'statement'

union all

select
    messages.tenant,
    messages.subject,
    claims.entity,
    claims.predicate,
    claims.object,
    claims.op,
    claims.confidence,
    claims.until,
    messages.occurred_at,
    messages.source,
    messages.event_id,
    messages.episode,
    messages.place,
    claims.claim_no,
    claims.quote,
    claims.introduces,
    messages.message_key,
    messages.read_id,
    messages.line
from distinct_events as messages
inner join sources on messages.source = sources.source
inner join claims
    on
        messages.tenant = claims.tenant
        and messages.subject = claims.subject
        and messages.message_key = claims.message_key
        and sources.extractor = claims.extractor
where messages.kind = 'user' and (sources.has_notes or claims.predicate != 'note' or claims.op != 'assert')
