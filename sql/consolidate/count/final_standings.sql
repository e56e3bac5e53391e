-- One row for each value that is a fact when the fold ends, or would be but that a temporary statement covers it.
select * exclude (as_of)
from standings
where as_of is null
