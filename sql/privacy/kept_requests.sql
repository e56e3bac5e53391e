-- One row for each request in chat that a run has honoured for one of the `people` at hand.
-- materialized
select
    keyed_people.tenant,
    keyed_people.subject,
    chat_requests.* exclude (subject_key)
from keyed_people
inner join chat_requests using (subject_key)
