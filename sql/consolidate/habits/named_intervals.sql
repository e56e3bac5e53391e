-- One row for each of `round_intervals`, with its context as the subject spells it.
select plain.* replace (coalesce(context_names.name, plain.entity) as entity)
from plain_round_intervals as plain
left join context_names using (tenant, subject, predicate, entity)
