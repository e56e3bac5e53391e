-- One row for each of `owed_messages` that this model has answered. A reply that expired or was erased is null.
-- variables: prompt_key
select
    llm_replies.tenant,
    llm_replies.subject,
    llm_replies.message_key,
    llm_replies.reply
from llm_replies
semi join owed_messages using (tenant, subject, message_key)
where llm_replies.prompt_key = $prompt_key
