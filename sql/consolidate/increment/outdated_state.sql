-- One row for each subject whose stored state this count replaces: all of it, or only the voted predicates.
select
    tenant,
    subject,
    true as is_whole
from replayed_subjects

union all

select
    tenant,
    subject,
    false as is_whole
from extended_subjects
