-- One row for each of `id_claims` on an id that claims others itself.
select id_claims.*
from id_claims
semi join id_claims as further on id_claims.node = further.claimer
