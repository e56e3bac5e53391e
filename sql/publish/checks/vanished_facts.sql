-- One row for each fact that the run ends and that its history does not know: the evidence for it is gone.
select checked_changes.fact_id
from checked_changes
anti join checked_history using (fact_id)
where checked_changes.change = 'DELETE' and checked_changes.basis in ('voted', 'stated')
