-- One row for each alias whose events count for a person.
select
    aliases.tenant,
    aliases.id as alias,
    persons.id as subject
from id_owners
inner join id_nodes as aliases using (node)
inner join id_nodes as persons on id_owners.owner = persons.node
