-- A restored version's history, without the pins that have been taken back since.
with withdrawn as (
    select restored_facts.fact_id
    from restored_facts
    anti join ruled_corrections
        on restored_facts.fact_id = ruled_corrections.fact_id and ruled_corrections.is_pin
    where restored_facts.basis = 'pinned'
)

select restored_history.*
from restored_history
anti join withdrawn on restored_history.fact_id = withdrawn.fact_id and restored_history.valid_to is null
