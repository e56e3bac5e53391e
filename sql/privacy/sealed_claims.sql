-- `live_claims` as they are stored. Claims belong to a text, not to a subject.
select
    * replace (
        sealed_if(getvariable('is_plain'), object, '', text_key) as object,
        sealed_if(getvariable('is_plain'), quote, '', text_key) as quote,
        sealed_if(getvariable('is_plain'), entity, '', text_key) as entity,
        sealed_if(getvariable('is_plain'), introduces, '', text_key) as introduces
    )
from live_claims
