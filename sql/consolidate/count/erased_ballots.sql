-- One row for each of `withheld_values`, in numbers.
-- materialized
select distinct
    ballot_of(topics.topic_no, subjects.subject_no) as ballot_no,
    spellings.value_no,
    withheld.cutoff
from withheld_values as withheld
inner join subjects on withheld.tenant = subjects.tenant and withheld.subject = subjects.subject
inner join topics on withheld.predicate = topics.predicate
left join spellings on withheld.value = spellings.value
