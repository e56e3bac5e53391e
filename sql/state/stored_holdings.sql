-- `holdings` as they may be stored: with their ids, and sensitive values sealed.
select
    fact_id_of(is_sensitive, tenant, subject, entity, predicate, value) as fact_id,
    * replace (
        sealed_if(is_sensitive, object, tenant, subject) as object,
        sealed_if(is_sensitive, value, tenant, subject) as value
    )
from holdings
