-- One row for each assertion that a request to forget covers.
-- materialized
select distinct
    said.tenant,
    said.subject,
    said.said_no,
    said.message_key,
    said.claim_no,
    said.occurred_at,
    said.predicate,
    said.object
from gisted_utterances as said
inner join forget_requests as request using (tenant, subject)
where
    said.op = 'assert'
    and (said.said_no < request.said_no or said.occurred_at < request.covers_before)
    and case request.object
        when '*' then true
        when '^' then said.message_key = request.meant_message_key
        else
            is_about(said.gist, request.predicate, request.topic)
            -- "Forget that I am allergic to nuts" is not about my son's allergy.
            and (request.predicate = 'note' or said.entity is null or list_has_any(said.label_words, request.topic))
    end
