-- One row for each lasting assertion, and the value that it takes the place of: the last of a predicate that has
-- one value, or the same value of the opposite predicate.
-- materialized
with lasting as (
    select
        said.*,
        rules.is_many,
        rules.opposite,
        lag(said.value) over (
            partition by said.tenant, said.subject, said.entity_key, said.predicate order by said.said_no, said.value
        ) as earlier_value
    from gisted_utterances as said
    inner join rules using (predicate)
    where said.op = 'assert' and said.until is null and (not rules.is_many or rules.opposite is not null)
)

select
    lasting.said_no as ending_no,
    earlier.*
from lasting
inner join asserted_values as earlier
    on
        lasting.tenant = earlier.tenant
        and lasting.subject = earlier.subject
        and lasting.entity_key is not distinct from earlier.entity_key
        and if(lasting.is_many, lasting.opposite, lasting.predicate) = earlier.predicate
        and if(lasting.is_many, lasting.value, nullif(lasting.earlier_value, lasting.value)) = earlier.value
where earlier.said_no < lasting.said_no
