-- One row for each retraction that an utterance implies.
with namings as (
    select
        tenant,
        subject,
        predicate,
        compared(object, false) as thing,
        introduces as name,
        min((occurred_at, place)) as named_at
    from linked_utterances
    where introduces is not null
    group by all
),

variants as (
    select
        linked_utterances.*,
        nullif(regexp_extract(
            compared(linked_utterances.object, false), '^.+ ' || regexp_escape(rules.varies_after) || ' '
        ), '') as stem
    from linked_utterances
    inner join rules using (predicate)
    where rules.varies_after is not null and linked_utterances.op = 'assert' and linked_utterances.until is null
),

successors as (
    select
        * exclude (stem),
        lag(object) over (
            partition by tenant, subject, predicate, stem order by occurred_at, event_id, place, claim_no, object
        ) as earlier_object
    from variants
    -- Two prohibitions do not rule each other out.
    where stem is not null and not regexp_matches(stem, '\b(never|not|don.?t|stop|avoid)\b')
)

-- Giving up a thing retracts the name that it was given.
select distinct ending.* replace (ending.predicate || '_named' as predicate, namings.name as object)
from linked_utterances as ending
inner join namings
    on
        ending.tenant = namings.tenant
        and ending.subject = namings.subject
        and ending.predicate = namings.predicate
        and compared(ending.object, false) = namings.thing
        and (ending.occurred_at, ending.place) >= namings.named_at
where ending.op = 'retract'

union all

-- Asserting a predicate retracts its opposite.
select linked_utterances.* replace (rules.opposite as predicate, 'retract' as op)
from linked_utterances
inner join rules using (predicate)
where linked_utterances.op = 'assert' and rules.opposite is not null

union all

-- With `varies_after: as`, "send exports as PDF" retracts "send exports as CSV".
select * exclude (earlier_object) replace (earlier_object as object, 'retract' as op)
from successors
where compared(object, false) != compared(earlier_object, false)
