-- One row for each tally of this round, as `tallies` stores it.
select
    subjects.tenant,
    subjects.subject,
    topics.predicate,
    coalesce(context_names.name, topics.entity) as entity,
    spellings.value,
    spellings.spelling,
    tallies.* exclude (ballot_no, spelling_no, is_counted)
from folded_tallies as tallies
left join context_names using (ballot_no)
inner join subjects on subject_of(tallies.ballot_no) = subjects.subject_no
inner join topics on topic_of(tallies.ballot_no) = topics.topic_no
inner join spellings on tallies.spelling_no = spellings.spelling_no
