-- One row for each stored tally that this round adds to.
-- materialized
-- skip if empty: carried_subjects
-- then: select 0 as subject_no, * exclude (tenant, subject) from tallies where false
select
    subjects.subject_no,
    tallies.* exclude (tenant, subject)
from tallies
semi join carried_subjects using (tenant, subject)
inner join subjects on tallies.tenant = subjects.tenant and tallies.subject = subjects.subject
