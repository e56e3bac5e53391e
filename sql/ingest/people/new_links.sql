-- One row for each alias and subject that one of the `new_ids` shows together.
select
    tenant,
    alias,
    subject,
    min(occurred_at) as first_at
from new_ids
where alias != subject
group by tenant, alias, subject
