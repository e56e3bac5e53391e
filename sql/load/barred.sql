-- The erasures that concern the `people` at hand, found by keyed hash.
select
    people.tenant,
    people.subject,
    erasures.* exclude (subject_key)
from people
inner join erasures
    on keyed_name(getvariable('secret'), people.tenant, people.subject, null) = erasures.subject_key
