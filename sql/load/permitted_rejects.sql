-- `parsed_rejects`, with nothing quoted from the record of someone who has had anything erased.
with erased as (
    select distinct
        tenant,
        subject
    from barred
)

select
    parsed_rejects.* replace (
        case
            when erased.subject is null then parsed_rejects.reason
            else regexp_replace(parsed_rejects.reason, ' ".*"', '', 's')
        end as reason,
        case when erased.subject is null then parsed_rejects.subject end as subject
    )
from parsed_rejects
left join erased using (tenant, subject)
