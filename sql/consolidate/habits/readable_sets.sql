-- One row for each set of fields, with what lookup tables add to it. A list of keys gives a list of values.
-- The member `' missed ' || path` marks a set for which the table has no row.
-- skip if empty: lookup_values
-- then: select set_no, fields::map (varchar, varchar) as fields from field_sets
with columns_of as (
    select distinct
        source,
        field,
        path
    from lookup_values
),

keys as (
    select
        field_sets.set_no,
        columns_of.*,
        field_items(field_value(field_sets.fields, columns_of.field)) as keys
    from field_sets
    inner join columns_of on source_of(field_sets.fields) = columns_of.source
),

each_key as (
    select
        * exclude (keys),
        unnest(keys) as key,
        generate_subscripts(keys, 1) as key_no
    from keys
),

found as (
    select
        each_key.set_no,
        regexp_replace(each_key.path, '([A-Z^])', '^\1', 'g') as member,
        count(lookup_values.key) = 0 as is_missed,
        case
            when is_missed then 'true'
            when count(*) = 1 then any_value(lookup_values.value)
            else to_json(list(field_items(lookup_values.value)[-1] order by each_key.key_no))::varchar
        end as value
    from each_key
    left join lookup_values
        on
            each_key.source = lookup_values.source
            and each_key.path = lookup_values.path
            and trimmed(each_key.key) = lookup_values.key
    group by each_key.set_no, each_key.path
),

added as (
    select
        set_no,
        map(list(if(is_missed, ' missed ' || member, member)), list(value)) as fields
    from found
    group by set_no
)

select
    set_no,
    map_concat(field_sets.fields::map (varchar, varchar), coalesce(added.fields, map())) as fields
from field_sets
left join added using (set_no)
