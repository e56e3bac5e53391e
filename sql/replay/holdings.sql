-- Every interval in which a fact held, by name, with the evidence of those that still hold.
with current_facts as (
    select
        *,
        'stated' as basis
    from stated_counts
    union all by name
    select
        counts.* exclude (turns_since),
        'voted' as basis,
        counts.evidence_count / counts.total_count as strength
    from counts
    anti join stated_counts using (subject_no, topic_no, value_no)
),

uses as (
    select
        subject_no,
        topic_no,
        value_no,
        spelling_no,
        sum(weight) as uses,
        bit_or(ballot_votes) filter (where era = 0) as recent_votes
    from (
        select * from held_tallies
        union all by name
        select
            subject_no,
            topic_no,
            value_no,
            spelling_no,
            1 as weight
        from numbered_statements
        where not is_retraction
    ) as said_or_voted
    group by subject_no, topic_no, value_no, spelling_no
),

lifetimes as (
    select
        subject_no,
        topic_no,
        value_no,
        commonest(spelling_no, uses) as spelling_no,
        coalesce(bit_or(recent_votes), 0) as recent_votes
    from uses
    group by subject_no, topic_no, value_no
)

select
    subjects.tenant,
    subjects.subject,
    topics.predicate,
    topics.entity,
    topics.is_sensitive,
    spellings.value,
    spellings.spelling as object,
    held.valid_from,
    held.valid_to,
    current_facts.* exclude (subject_no, topic_no, value_no, spelling_no),
    lifetimes.recent_votes,
    is_contested(lifetimes.recent_votes, coalesce(ballots.turns, 0), topics.is_many) as is_contested
from merged_intervals as held
inner join lifetimes using (subject_no, topic_no, value_no)
left join current_facts
    on
        held.subject_no = current_facts.subject_no
        and held.topic_no = current_facts.topic_no
        and held.value_no = current_facts.value_no
        and held.valid_to is null
left join ballots
    on held.subject_no = ballots.subject_no and held.topic_no = ballots.topic_no and ballots.era = 0
inner join subjects on held.subject_no = subjects.subject_no
inner join topics on held.topic_no = topics.topic_no
inner join spellings on coalesce(current_facts.spelling_no, lifetimes.spelling_no) = spellings.spelling_no
