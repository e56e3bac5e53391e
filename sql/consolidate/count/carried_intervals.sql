-- One row for each stored interval of the ballots that this round adds to, in numbers.
-- materialized
-- skip if empty: carried_subjects
-- then: no rows (ballot_no bigint, value_no integer, valid_from timestamptz, valid_to timestamptz)
with numbers as (
    select distinct
        value,
        value_no
    from spellings
)

select
    ballot_of(topics.topic_no, subjects.subject_no) as ballot_no,
    numbers.value_no,
    fact_intervals.valid_from,
    fact_intervals.valid_to
from fact_intervals
semi join carried_subjects using (tenant, subject)
inner join subjects on fact_intervals.tenant = subjects.tenant and fact_intervals.subject = subjects.subject
inner join spelled_topics as topics
    on
        fact_intervals.predicate = topics.predicate
        and fact_intervals.entity is not distinct from topics.entity
        and topics.is_voted
inner join numbers on fact_intervals.value = numbers.value
