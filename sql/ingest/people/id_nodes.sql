-- One row for each id that a link names. `node` stands for it in its tenant, and `id_key` in the decisions.
-- variables: has_erasures, secret
-- materialized
with ids as (
    select
        tenant,
        unnest([alias, subject]) as id
    from recorded_links
    union
    select
        tenant,
        unnest([alias, subject]) as id
    from listed_links
)

select
    tenant,
    id,
    id_node(tenant, id) as node,
    case when $has_erasures then keyed_name($secret, tenant, id, null) end as id_key
from ids
