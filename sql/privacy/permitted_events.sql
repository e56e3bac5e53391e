-- One row for each of `surviving_events` that no erasure keeps out, without its erased sentences, and with a stand-in
-- for an erased object. `erased_paths` are the fields that must lose some values.
-- variables: secret
-- skip if empty: erasures where predicate is not null
-- then: from surviving_events
with kept as (
    select
        *,
        first_known_at(kind, event_id, occurred_at) as known_at
    from surviving_events
),

scrubs as (
    select
        tenant,
        subject,
        flatten(list(list_transform(paths, lambda path: {
            'path': path,
            'cutoff': cutoff,
            'keys': if(len(value_keys) = 0, ['*'], value_keys),
            'stand_in': stand_in,
            'entity_key': entity_key,
            'context_path': context_path
        }))) as paths
    from matching_erasures
    where predicate is not null
    group by tenant, subject
),

said as (
    select distinct
        tenant,
        subject,
        predicate,
        entity,
        object,
        first_known_at(kind, event_id, occurred_at) as known_at
    from incoming_events
    semi join scrubs using (tenant, subject)
    where object is not null
),

erased_objects as (
    select
        said.* exclude (entity_key, match_key),
        min(coalesce(erased.stand_in, '')) as stand_in
    from (
        select
            *,
            name_key_of($secret, tenant, subject, entity) as entity_key,
            unnest(match_keys_of($secret, tenant, subject, predicate, entity, object)) as match_key
        from said
    ) as said
    inner join erased_values as erased using (tenant, subject, match_key)
    where erased.request_id is null and is_covered(erased, said.entity_key, said.known_at)
    group by all
),

judged as (
    select
        kept.* exclude (known_at) replace (
            coalesce(erased_objects.stand_in, kept.object) as object,
            case
                when scrubs.subject is null or kept.text is null then kept.text
                else cut_text(kept.tenant, kept.subject, kept.episode, kept.occurred_at, kept.text)
            end as text
        ),
        list_filter(scrubs.paths, lambda erased: kept.occurred_at <= erased.cutoff) as erased_paths,
        case
            when erased_objects.stand_in is not null then erased_objects.stand_in != ''
            when scrubs.subject is null or kept.object is null then true
            -- An object that is someone's own words goes whole if any of them must.
            when kept.kind = 'memory' or kept.predicate in ('note', 'agent_conclusion')
                then cut_text(kept.tenant, kept.subject, kept.episode, kept.known_at, kept.object) = kept.object
            else true
        end as is_kept
    from kept
    left join scrubs on kept.tenant = scrubs.tenant and kept.subject = scrubs.subject
    left join erased_objects
        on
            kept.tenant = erased_objects.tenant
            and kept.subject = erased_objects.subject
            and kept.predicate = erased_objects.predicate
            and kept.entity is not distinct from erased_objects.entity
            and kept.object = erased_objects.object
            and kept.known_at = erased_objects.known_at
)

-- An erased version of a change feed's row stays as an empty event, so that no earlier version counts again.
select
    * exclude (is_kept) replace (
        if(is_kept, kind, 'event') as kind,
        if(is_kept, predicate, null) as predicate,
        if(is_kept, entity, null) as entity,
        if(is_kept, object, null) as object
    )
from judged
where is_kept or revision is not null
