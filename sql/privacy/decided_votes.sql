-- One row for each value of a subject's ballot whose votes a decision keeps out, up to a time. They go to its
-- `stand_in`, if it has one. Without a `value`, all of the predicate's votes are meant.
-- variables: secret
with narrow as (
    select * from erased_values
    where since is null and (match_key != predicate || ' *' or entity_key is not null)
),

ballots as (
    select distinct
        tenant,
        subject,
        predicate
    from narrow
),

seen as (
    select distinct
        predicate,
        entity,
        value
    from readings
),

keyed as (
    select
        ballots.*,
        seen.value,
        compared(seen.entity, false) as context,
        name_key_of($secret, ballots.tenant, ballots.subject, seen.entity) as entity_key,
        unnest(match_keys_of($secret, ballots.tenant, ballots.subject, predicate, seen.entity, seen.value)) as match_key
    from ballots
    inner join seen using (predicate)
)

select  -- noqa: AM07
    keyed.* exclude (entity_key, match_key),
    narrow.cutoff,
    narrow.stand_in,
    if(narrow.request_id is null, 'erasure', 'request') as reason
from keyed
inner join narrow using (tenant, subject, match_key)
where coalesce(narrow.entity_key = keyed.entity_key, true)

union all by name

select
    tenant,
    subject,
    predicate,
    cutoff,
    'erasure' as reason
from erased_values
where match_key = predicate || ' *' and entity_key is null and predicate != ''
