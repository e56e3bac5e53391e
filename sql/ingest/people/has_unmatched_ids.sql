-- One row. Whether a new subject could be anyone, since none of their records has an id of the earlier kind.
select count(*) > 0 as has_unmatched_ids
from (
    select subject
    from id_pairs
    group by tenant, subject
    having count(old_subject) = 0
) as unmatched
