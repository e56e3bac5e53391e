-- One row for each subject with a message that a model is to read, and has not.
select distinct
    events.tenant,
    events.subject
from events
semi join sources on events.source = sources.source and sources.extractor = 'llm'
anti join llm_replies using (tenant, subject, message_key)
where events.kind = 'user' and events.text is not null
