-- A published table whose `is_sensitive` rows are as a run with the key would have written them.
select
    * exclude (is_sensitive) replace (
        blinded_if(is_sensitive, fact_id) as fact_id,
        sealed_if(is_sensitive, object, tenant, subject) as object
    )
from published
