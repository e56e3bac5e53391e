-- `sealed_events`, less what people have had erased.
with kept as (
    select sealed_events.*
    from sealed_events
    anti join barred
        on
            sealed_events.tenant = barred.tenant
            and sealed_events.subject = barred.subject
            and coalesce(sealed_events.occurred_at <= barred.cutoff, true)
            and case
                when barred.episode_key is not null
                    then barred.episode_key = keyed_name(
                        getvariable('secret'), barred.tenant, barred.subject, episode_id_of(
                            sealed_events.episode, sealed_events.event_id, sealed_events.occurred_at
                        )
                    )
                when barred.predicate is null then true
                when sealed_events.kind in ('statement', 'memory')
                    then barred.predicate = json_extract_string(
                        opened_fields(sealed_events.fields, barred.tenant, barred.subject), '$.predicate'
                    )
                else false
            end
),

scrubs as (
    select
        tenant,
        subject,
        flatten(list(list_transform(paths, lambda path: { 'path': path, 'cutoff': cutoff }))) as paths,
        flatten(list(text_keys)) as text_keys,
        max(cutoff) as cutoff
    from barred
    where predicate is not null
    group by tenant, subject
)

select
    kept.* replace (
        case
            when kept.occurred_at <= scrubs.cutoff and kept.kind in ('event', 'call')
                then sealed_if(
                    starts_with(kept.fields, 'sealed:'),
                    without_fields(
                        opened_fields(kept.fields, kept.tenant, kept.subject),
                        list_transform(
                            list_filter(scrubs.paths, lambda erased: kept.occurred_at <= erased.cutoff),
                            lambda erased: erased.path
                        )
                    ),
                    kept.tenant, kept.subject
                )
            else kept.fields
        end as fields,
        case
            when kept.occurred_at <= scrubs.cutoff and list_contains(scrubs.text_keys, keyed_name(
                getvariable('secret'), kept.tenant, kept.subject, opened(kept.text, kept.tenant, kept.subject)
            )) then null
            else kept.text
        end as text
    )
from kept
left join scrubs using (tenant, subject)
