-- One row for each tally that the fold left, with its value.
select
    folded_tallies.*,
    spellings.value_no
from folded_tallies
inner join spellings using (spelling_no)
