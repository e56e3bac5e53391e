-- Each distinct user message that the extractor `$extractor` has not seen in its present form.
with owed as (
    select
        events.text_key,
        any_value({ 'text': events.text, 'tenant': events.tenant, 'subject': events.subject }) as message
    from events
    semi join sources on events.source = sources.source and sources.extractor = $extractor
    anti join extractions
        on
            events.text_key = extractions.text_key
            and extractions.extractor = $extractor
            and extractions.fingerprint = $fingerprint
    where events.kind = 'user' and events.text is not null
    group by events.text_key
)

select
    text_key,
    opened(message.text, message.tenant, message.subject) as text
from owed
order by text_key
