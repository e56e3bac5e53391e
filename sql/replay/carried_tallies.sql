-- The stored tallies that this round adds to.
select
    subjects.subject_no,
    tallies.* exclude (tenant, subject) replace (
        opened_if(rules.is_sensitive, tallies.value, tallies.tenant, tallies.subject) as value,
        opened_if(rules.is_sensitive, tallies.spelling, tallies.tenant, tallies.subject) as spelling
    )
from tallies
semi join extended_subjects using (tenant, subject)
inner join subjects on tallies.tenant = subjects.tenant and tallies.subject = subjects.subject
inner join rules on tallies.predicate = rules.predicate
