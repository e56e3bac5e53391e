-- One row for each utterance of a subject who has a note, or who has taken something back in a message.
-- `names` are what its entity goes by: "mochi" and "cat", or "billing api" and "our".
-- `label` is the same, as text.
-- materialized
with chosen as (
    select
        *,
        compared(object, false) as value,
        compared(entity, false) as entity_key,
        compared(coalesce(entity, introduces), false) as thing_key
    from linked_utterances
    qualify bool_or(predicate = 'note' or (op != 'assert' and message_key is not null)) over (
        partition by tenant, subject
    )
),

kinds as (
    select
        tenant,
        subject,
        thing_key,
        list_sort(list(distinct if(predicate = 'is_a', value, 'our'))) as kinds
    from chosen
    where predicate in ('is_a', 'works_with') and op = 'assert' and thing_key is not null
    group by all
)

select
    chosen.*,
    list_append(kinds.kinds, chosen.thing_key) as names,
    coalesce(array_to_string(list_append(kinds.kinds, chosen.thing_key), ' '), '') as label,
    dense_rank() over (
        order by
            chosen.tenant, chosen.subject, chosen.occurred_at, chosen.event_id, chosen.place, chosen.message_key,
            chosen.claim_no, chosen.op
    ) as said_no
from chosen
left join kinds using (tenant, subject, thing_key)
where chosen.value is not null
