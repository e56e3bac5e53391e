-- One row for each id of a forgotten person that one of their erasures does not cover yet.
-- An erasure passes from a person to their aliases. It passes the other way only where an operator has listed the
-- erased id in `identities`: a record that claims a forgotten visitor's device may be anyone's.
with listed_aliases as (
    select id_node(tenant, alias) as node
    from listed_links
),

listed as (
    select node from listed_aliases
    union all
    select id_node(tenant, subject) as node from listed_links
),

erased_nodes as (
    select
        whole_erasures.*,
        coalesce(id_nodes.node, whole_erasures.subject_key) as node
    from whole_erasures
    left join id_nodes on whole_erasures.subject_key = id_nodes.id_key
),

erased_persons as (
    select
        erased_nodes.erasure_no,
        erased_nodes.cutoff,
        coalesce(id_owners.owner, erased_nodes.node) as owner
    from erased_nodes
    left join id_owners using (node)
    where
        id_owners.owner is null
        or (erased_nodes.is_own and erased_nodes.node in (select listed_aliases.node from listed_aliases))
),

their_ids as (
    select
        erased_persons.erasure_no,
        erased_persons.cutoff,
        id_owners.node
    from erased_persons
    inner join id_owners using (owner)
    union all
    select
        erasure_no,
        cutoff,
        owner as node
    from erased_persons
)

select
    their_ids.cutoff,
    id_nodes.id,
    coalesce(id_nodes.id_key, their_ids.node) as id_key,
    their_ids.node in (select listed.node from listed) as is_listed,
    min(their_ids.erasure_no) as erasure_no,
    min(erased_links.name_key) as name_key
from their_ids
anti join erased_nodes
    on their_ids.node = erased_nodes.node and their_ids.cutoff is not distinct from erased_nodes.cutoff
left join id_nodes on their_ids.node = id_nodes.node
left join erased_links on their_ids.node = erased_links.alias_key
group by all
order by erasure_no, id_key
