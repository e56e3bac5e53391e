-- One row for each request in chat that a run has honoured for one of the `people` at hand.
-- materialized
-- skip if empty: chat_requests
-- then: no rows (tenant varchar, subject varchar, request_id varchar, asked_at timestamptz, is_dismissed boolean,
--   message_keys varchar[], searches struct(predicate varchar, word_keys varchar[][])[])
select
    keyed_people.tenant,
    keyed_people.subject,
    chat_requests.* exclude (subject_key)
from keyed_people
inner join chat_requests using (subject_key)
