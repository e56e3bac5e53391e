-- Every statement as it was made, by a `statements` source or by a message's extracted claims.
select
    tenant,
    subject,
    json_extract_string(fields, '$.entity') as entity,
    json_extract_string(fields, '$.predicate') as predicate,
    json_extract_string(fields, '$.object') as object,
    coalesce(json_extract_string(fields, '$.op'), 'assert') as op,
    coalesce(json_extract_string(fields, '$.confidence')::double, 0.9) as confidence,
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
    opened(claims.entity, '', claims.text_key) as entity,
    claims.predicate,
    opened(claims.object, '', claims.text_key) as object,
    claims.op,
    claims.confidence,
    messages.occurred_at,
    messages.source,
    messages.event_id,
    messages.episode,
    messages.place,
    claims.claim_no,
    opened(claims.quote, '', claims.text_key) as quote,
    opened(claims.introduces, '', claims.text_key) as introduces,
    messages.message_key,
    messages.read_id,
    messages.line
from distinct_events as messages
inner join sources on messages.source = sources.source
inner join claims on messages.text_key = claims.text_key and sources.extractor = claims.extractor
where messages.kind = 'user'
