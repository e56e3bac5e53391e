-- One row for each of `new_tallies`, with its context as the subject spells it.
select plain.* replace (coalesce(context_names.name, plain.entity) as entity)
from plain_new_tallies as plain
left join context_names using (tenant, subject, predicate, entity)
