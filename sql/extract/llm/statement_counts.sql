-- One row for each subject of `owed_conversations` who has claims or records of a `statements` source, with how many.
select
    tenant,
    subject,
    count(*) as statements
from (
    select
        tenant,
        subject
    from main.claims
    union all
    select
        tenant,
        subject
    from events
    where kind = 'statement'
) as said
semi join owed_conversations using (tenant, subject)
group by tenant, subject
