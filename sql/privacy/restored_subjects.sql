-- One row for each subject whose claims differ once `restored_claims` replace those of `restored_messages`.
with versions as (
    select claims.* from claims
    semi join restored_messages using (tenant, subject, message_key)
    union all by name
    select * from restored_claims
)

select distinct
    tenant,
    subject
from versions
qualify count(*) over (partition by tenant, subject, hash(versions)) = 1
