-- One row for each default of a tenant, by context, and with `cohort.by` for each of its segments too. Each subject
-- with an active fact votes, and it takes `min_subjects` of them.
-- variables: as_of
-- skip if empty: rules where cohort_min_subjects is not null
-- then: no rows (fact_id varchar)
with active_facts as (
    select
        personal_facts.* exclude (segment),
        rules.cohort_by,
        rules.cohort_min_subjects,
        compared(personal_facts.object, rules.is_case_sensitive) as value,
        compared(personal_facts.entity, false) as context
    from personal_facts
    inner join rules using (predicate)
    where
        (rules.cohort_min_subjects is not null or predicate in (select other.cohort_by from rules as other))
        and personal_facts.status = 'active'
        and personal_facts.subject != '*'
        and (personal_facts.entity is null or rules.context_path is not null)
),

members as (
    select *
    from active_facts
    where cohort_min_subjects is not null

    union all by name

    select
        own.*,
        segments.value as segment_value,
        segments.object as segment
    from active_facts as own
    inner join active_facts as segments
        on own.tenant = segments.tenant and own.subject = segments.subject and own.cohort_by = segments.predicate
),

turnout as (
    select
        tenant,
        predicate,
        context,
        segment_value,
        min(entity) as entity,
        min(segment) as segment,
        count(distinct subject) as total_count
    from members
    group by tenant, predicate, context, segment_value, cohort_min_subjects
    having total_count >= cohort_min_subjects
),

spellings as (
    select
        *,
        count(*) over (partition by tenant, predicate, context, segment_value, object) as uses
    from members
),

counts as (
    select
        tenant,
        predicate,
        context,
        segment_value,
        value,
        first(object order by uses desc, object asc) as object,
        count(*) as evidence_count,
        min(first_supported_at) as first_supported_at,
        max(last_supported_at) as last_supported_at,
        max(valid_from) as valid_from
    from spellings
    group by tenant, predicate, context, segment_value, value
)

select
    counts.* exclude (context, segment_value, value),
    turnout.entity,
    turnout.segment,
    plain_fact_id(
        counts.tenant, concat('*', counts.segment_value), turnout.entity, counts.predicate, counts.value
    ) as fact_id,
    false as is_change,
    '*' as subject,
    'cohort' as basis,
    turnout.total_count,
    rules.decay_rate,
    counts.evidence_count / turnout.total_count as support,
    decayed(support, rules.decay_rate, whole_days(counts.last_supported_at, $as_of))
        as confidence,
    fact_status(false, confidence, rules.review_below) as status
from counts
inner join turnout
    on
        counts.tenant = turnout.tenant
        and counts.predicate = turnout.predicate
        and counts.context is not distinct from turnout.context
        and counts.segment_value is not distinct from turnout.segment_value
inner join rules on counts.predicate = rules.predicate
where counts.evidence_count >= votes_needed(turnout.total_count, rules.support_billionths, 1)
qualify rules.is_many or row_number() over (
    partition by counts.tenant, counts.predicate, counts.context, counts.segment_value
    order by counts.evidence_count desc, counts.last_supported_at desc, counts.value asc
) = 1
