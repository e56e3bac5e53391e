-- The cached replies whose message's text is still stored.
with keyed as (
    select * replace (blinded_if(getvariable('is_plain'), text_key) as text_key)
    from old_0.llm_replies
)

select keyed.* replace (sealed_if(getvariable('is_plain'), keyed.reply, '', keyed.text_key) as reply)
from keyed
semi join loaded on keyed.text_key = loaded.text_key and loaded.text is not null
