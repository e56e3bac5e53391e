-- One row for each id that is another's, with that person. An id that two persons claim is no one's.
-- materialized
select
    node,
    owner
from chained_owners
where node != owner

union all

select
    id_claims.node,
    min(coalesce(claimers.owner, id_claims.claimer)) as owner
from id_claims
anti join chained_owners using (node)
left join chained_owners as claimers on id_claims.claimer = claimers.node
group by id_claims.node
having min(coalesce(claimers.owner, id_claims.claimer)) = max(coalesce(claimers.owner, id_claims.claimer))
