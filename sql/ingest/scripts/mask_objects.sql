-- Put `masked_objects` in the place of what the statements in `checked_rows` say.
update checked_rows
set
    object = masked_objects.masked,
    problem = if(masked_objects.is_whole, 'the object is masked as a whole', null)
from masked_objects
where
    checked_rows.object = masked_objects.object
    and checked_rows.problem is null
    and checked_rows.subject is not null;
