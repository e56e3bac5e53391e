-- One row for each retraction that a statement implies.
with namings as (
    select
        tenant,
        subject,
        predicate,
        value as thing,
        introduces as name,
        min((occurred_at, place)) as named_at
    from owned_statements
    where introduces is not null
    group by all
),

variants as (
    select
        owned_statements.*,
        rules.varies_unless,
        nullif(regexp_extract(
            compared(owned_statements.object, false), '^.+ ' || regexp_escape(rules.varies_after) || ' '
        ), '') as stem
    from owned_statements
    inner join rules using (predicate)
    where rules.varies_after is not null and owned_statements.op = 'assert' and owned_statements.until is null
),

successors as (
    select
        * exclude (stem, varies_unless),
        lag(object) over (
            partition by tenant, subject, predicate, stem order by occurred_at, event_id, place, claim_no, object
        ) as earlier_object
    from variants
    -- Two prohibitions do not rule each other out.
    where stem is not null and not list_has_any(regexp_split_to_array(stem, '[ ,]+'), varies_unless)
)

-- Giving up a thing retracts the name that it was given.
select distinct
    ending.* replace (ending.predicate || '_named' as predicate, namings.name as object),
    'given_up' as reason
from owned_statements as ending
inner join namings
    on
        ending.tenant = namings.tenant
        and ending.subject = namings.subject
        and ending.predicate = namings.predicate
        and ending.value = namings.thing
        and (ending.occurred_at, ending.place) >= namings.named_at
where ending.op = 'retract'

union all

-- Asserting a predicate retracts its opposite.
select
    owned_statements.* replace (rules.opposite as predicate),
    'opposite' as reason
from owned_statements
inner join rules using (predicate)
where owned_statements.op = 'assert' and rules.opposite is not null

union all

-- With `varies_after: as`, "send exports as PDF" retracts "send exports as CSV".
select
    * exclude (earlier_object) replace (earlier_object as object),
    'variant' as reason
from successors
where compared(object, false) != compared(earlier_object, false)
