-- `incoming` as a store with a key holds it: all message text sealed, and the fields that a sensitive
-- predicate reads. `is_plain` says that the rows have not been through here before.
select
    * replace (
        sealed_if(
            not starts_with(fields, 'sealed:') and case
                when len(getvariable('sensitive_predicates')) = 0 then false
                when kind in ('statement', 'memory')
                    then list_contains(
                        getvariable('sensitive_predicates'), json_extract_string(fields, '$.predicate')
                    )
                else list_has_any(json_keys(fields), getvariable('sensitive_paths'))
            end,
            fields, tenant, subject
        ) as fields,
        sealed_if(getvariable('is_plain'), text, tenant, subject) as text,
        -- A plain hash of a short text could be guessed.
        blinded_if(getvariable('is_plain'), text_key) as text_key,
        blinded_if(getvariable('is_plain'), message_key) as message_key,
        case
            when getvariable('is_plain') then xor(record_key, (select md5_number_lower(blinded('record'))))
            else record_key
        end as record_key
    )
from incoming
