-- The tallies of the values that have ever been facts.
select round_tallies.*
from round_tallies
semi join merged_intervals using (subject_no, topic_no, value_no)
