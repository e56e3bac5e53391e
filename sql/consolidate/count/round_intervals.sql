-- One row for each interval in which a fact held, by name, with the evidence of those that still hold.
-- materialized
with counts as (
    select * from voted_counts
    union all by name
    select * from stated_counts
),

ended as (
    select * from ended_intervals
    union all by name
    select * from carried_intervals
    where valid_to is not null
),

intervals as (
    select * from ended
    union all by name
    select
        ballot_no,
        value_no,
        facts.valid_from,
        facts.is_covered,
        facts.turns,
        facts.recent_votes,
        counts.* exclude (ballot_no, value_no)
    from final_standings as facts
    inner join counts using (ballot_no, value_no)
),

uses as (
    select
        ballot_no,
        value_no,
        spelling_no,
        sum(weight) as uses
    from (
        select * from round_tallies
        union all by name
        select
            ballot_no,
            value_no,
            spelling_no,
            1 as weight
        from numbered_statements
        where not is_retraction
    ) as said_or_voted
    semi join ended using (ballot_no, value_no)
    group by ballot_no, value_no, spelling_no
),

-- An interval that has ended shows the commonest spelling of all time.
lifetimes as (
    select
        ballot_no,
        value_no,
        commonest(spelling_no, uses) as spelling_no
    from uses
    group by ballot_no, value_no
)

select
    fact_id_of(
        topics.is_sensitive, subjects.tenant, subjects.subject, topics.entity, topics.predicate, spellings.value
    ) as fact_id,
    subjects.tenant,
    subjects.subject,
    topics.predicate,
    coalesce(context_names.name, topics.entity) as entity,
    spellings.value,
    spellings.spelling as object,
    intervals.* exclude (ballot_no, value_no, spelling_no, turns),
    is_contested(intervals.recent_votes, intervals.turns, topics.is_many) as is_contested
from intervals
left join lifetimes using (ballot_no, value_no)
left join context_names on intervals.ballot_no = context_names.ballot_no
inner join subjects on subject_of(intervals.ballot_no) = subjects.subject_no
inner join topics on topic_of(intervals.ballot_no) = topics.topic_no
inner join spellings on coalesce(intervals.spelling_no, lifetimes.spelling_no) = spellings.spelling_no
where not is_stand_in(spellings.value)
