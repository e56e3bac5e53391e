-- One row for each value that a tool call of an episode only echoed from memory, in numbers.
-- materialized
select distinct
    ballot_of(topics.topic_no, subjects.subject_no) as ballot_no,
    spellings.value_no,
    episode_key_of(echoes.tenant, echoes.subject, echoes.episode) as episode_key
from echoes
inner join subjects on echoes.tenant = subjects.tenant and echoes.subject = subjects.subject
inner join topics
    on
        echoes.predicate = topics.predicate
        and topics.is_voted
        and coalesce(echoes.context = compared(topics.entity, false), echoes.context is null)
inner join spellings on echoes.value = spellings.value
