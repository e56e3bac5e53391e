-- One row for each stored copy of a message or of a line of injected memory, in the order in which they were sent.
-- A message `is_read` once its claims are known: a model may not have answered yet.
-- variables: secret
select
    said.tenant,
    said.subject,
    said.kind,
    said.message_key,
    said.copy_key,
    said.episode,
    said.occurred_at,
    said.text,
    said.predicate,
    said.entity,
    said.object,
    message_name($secret, said.tenant, said.subject, said.episode, said.occurred_at, said.place, said.kind) as name,
    said.kind = 'user' and coalesce(
        sources.extractor = 'patterns'
        or (sources.extractor = 'llm' and said.message_key in (select kept.message_key from main.llm_replies as kept)),
        false
    ) as is_read
from round_events as said
left join sources on said.source = sources.source
where said.kind in ('user', 'assistant', 'memory')
order by said.occurred_at, said.event_id, said.place, said.message_key
