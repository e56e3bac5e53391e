-- One row for each id and each other id that claims it. One that only erased records name is known by its hash.
-- materialized
select
    id_node(tenant, alias) as node,
    id_node(tenant, subject) as claimer
from recorded_links
union
select
    id_node(tenant, alias) as node,
    id_node(tenant, subject) as claimer
from listed_links
union
select
    coalesce(aliases.node, erased_links.alias_key) as node,
    coalesce(subjects.node, erased_links.subject_key) as claimer
from erased_links
left join id_nodes as aliases on erased_links.alias_key = aliases.id_key
left join id_nodes as subjects on erased_links.subject_key = subjects.id_key
