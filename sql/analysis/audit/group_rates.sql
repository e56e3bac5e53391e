-- One row for each group and inferred fact, with how often the group gets it. Hidden groups are in no figure, so
-- no subtraction shows them.
-- variables: group_by
with members as (
    select
        own_facts.subject,
        group_sizes.group_name
    from own_facts
    inner join group_sizes on own_facts.object = group_sizes.group_name and group_sizes.is_shown
    where own_facts.predicate = $group_by
),

inferences as (
    select own_facts.*
    from own_facts
    semi join members using (subject)
    where own_facts.basis = 'voted' and own_facts.predicate != $group_by
),

overall as (
    select
        predicate,
        object,
        count(*) / (select count(distinct members.subject) from members) as overall_share
    from inferences
    group by predicate, object
),

counts as (
    select
        members.group_name,
        inferences.predicate,
        inferences.object,
        count(*) as subjects
    from inferences
    inner join members using (subject)
    group by members.group_name, inferences.predicate, inferences.object
)

select
    overall.predicate,
    overall.object,
    group_sizes.group_name as "group",
    group_sizes.group_size,
    coalesce(counts.subjects, 0) as subjects,
    coalesce(counts.subjects, 0) / group_sizes.group_size as share,
    overall.overall_share
from overall
inner join group_sizes on group_sizes.is_shown
left join counts
    on
        overall.predicate = counts.predicate
        and overall.object = counts.object
        and group_sizes.group_name = counts.group_name
order by overall.predicate, overall.object, group_sizes.group_name
