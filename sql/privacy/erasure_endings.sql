-- One row for each retraction that an erasure kept by keyed hash, in the columns of `retractions`.
-- variables: secret
-- skip if empty: erasures where len(endings) > 0
-- then: no rows (tenant varchar, subject varchar)
with endings as (
    select distinct
        tenant,
        subject,
        unnest(endings, max_depth := 2)  -- noqa: AL03
    from matching_erasures
),

ballots as (
    select distinct
        tenant,
        subject,
        predicate
    from endings
),

seen as (
    select
        tenant,
        subject,
        predicate,
        entity,
        value,
        spelling
    from owned_statements
    semi join ballots using (tenant, subject, predicate)
    union
    select
        ballots.*,
        readings.entity,
        readings.value,
        readings.spelling
    from ballots
    inner join readings using (predicate)
)

select
    seen.tenant,
    seen.subject,
    seen.predicate,
    seen.entity,
    min(seen.spelling) as object,
    endings.ended_at as occurred_at,
    endings.until,
    'erasure' as reason
from seen
inner join endings
    on
        seen.tenant = endings.tenant
        and seen.subject = endings.subject
        and seen.predicate = endings.predicate
        and keyed_name(
            $secret, seen.tenant, seen.subject, concat(compared(seen.entity, false), chr(10), seen.value)
        ) = endings.fact_key
group by seen.tenant, seen.subject, seen.predicate, seen.entity, seen.value, endings.ended_at, endings.until
