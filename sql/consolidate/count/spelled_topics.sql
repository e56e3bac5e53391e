-- One row for each topic and spelling of its entity.
select * replace (unnest(entity_spellings) as entity)
from topics
