-- One row for each fact that holds after this round, as `current_facts` stores it.
select * exclude (value, valid_to)
from round_intervals
where valid_to is null
