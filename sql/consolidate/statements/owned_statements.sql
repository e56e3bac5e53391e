-- One row for each of `joined_statements` that has an owner, with one spelling for each entity. `role` is what the
-- entity is to the subject. A name that is introduced again in another role is someone else: "Kim (dentist)".
-- materialized
with said as (
    select
        *,
        compared(coalesce(entity, introduces), false) as name
    from joined_statements
    -- What ended before it was said never held.
    where until is null or until > occurred_at
),

introductions as (
    select
        tenant,
        subject,
        compared(coalesce(introduces, entity), false) as introduced,
        occurred_at,
        min(trimmed(coalesce(introduces, entity))) as spelling,
        min(value) filter (where predicate in ('has_family', 'has_contact') and value != name) as role,
        min(value) filter (where predicate = 'has_pet') as species
    from said
    where introduces is not null or (entity is not null and message_key is null)
    group by tenant, subject, introduced, occurred_at
),

entities as (
    select
        tenant,
        subject,
        introduced as name,
        occurred_at,
        min(spelling) over by_name as spelling,
        arg_min(role, occurred_at) over by_name as first_role,
        last_value(coalesce(role, species) ignore nulls) over (by_name order by occurred_at) as latest_kind,
        last_value(role ignore nulls) over (by_name order by occurred_at) as latest_role
    from introductions
    window by_name as (partition by tenant, subject, introduced)
),

named as (
    select
        said.*,
        entities.latest_kind as role,
        entities.spelling || if(entities.latest_role != entities.first_role, ' (' || entities.latest_role || ')', '')
            as owner
    from said
    asof left join entities
        on
            said.tenant = entities.tenant
            and said.subject = entities.subject
            and said.name = entities.name
            and said.occurred_at >= entities.occurred_at
)

select * exclude (name, owner) replace (case when entity is not null then coalesce(owner, entity) end as entity)
from named
-- A message about a named thing counts only once the same subject has called that thing their own.
where entity is null or owner is not null or op not in ('assert', 'retract')
