-- One row for each value that is a fact when the fold ends.
select * exclude (as_of)
from reports
where as_of is null
