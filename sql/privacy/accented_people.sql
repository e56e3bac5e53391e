-- One row for each of the `people` whose id can be written in more than one way.
select
    tenant,
    subject
from people
where strlen(subject) != length(subject)
