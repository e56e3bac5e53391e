-- One row for each erasure that concerns one of the `people` at hand.
-- materialized
select
    keyed_people.tenant,
    keyed_people.subject,
    erasures.* exclude (subject_key)
from keyed_people
inner join erasures using (subject_key)
