-- One row for each alias that a row of `identities` gives its subject. A cell may hold a list of aliases.
-- variables: cohort_subject, default_tenant, max_id_length
-- materialized
with aliases as (
    select
        line,
        unnest(field_items(cells[1])) as alias,
        field_items(cells[2]) as subjects,
        field_items(cells[3])[1] as tenant
    from side_rows
),

ids as (
    select
        line,
        coalesce(nfc_normalize(trimmed(tenant)), $default_tenant) as tenant,
        nfc_normalize(trimmed(alias)) as alias,
        nfc_normalize(trimmed(subjects[1])) as subject,
        len(subjects) > 1 as has_several
    from aliases
)

select
    line,
    tenant,
    alias,
    subject,
    case
        when has_several then 'it has several subjects'
        when $cohort_subject in (alias, subject) then 'the id `*` is reserved for cohort defaults'
        when greatest(length(alias), length(subject)) > $max_id_length then long_id_reason('id', $max_id_length)
        when list_bool_or(list_transform([alias, subject], lambda id: regexp_full_match(id, '\d([.,]\d+)?E\+\d\d')))
            then 'a spreadsheet has rounded a long id, as in 1.23457E+15. Save that column as text'
    end as problem
from ids
where alias != subject
