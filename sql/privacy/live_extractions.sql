-- A text stays marked as extracted while a message has it and none of its claims has been erased.
with lost_claims as (
    select old_claims.*
    from old_claims
    anti join live_claims using (text_key, extractor, claim_no)
)

select old_extractions.*
from old_extractions
semi join events using (text_key)
anti join lost_claims using (text_key, extractor)
