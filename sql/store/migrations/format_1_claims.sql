-- One row for each claim of a format 1 shard and message that has its text.
select
    messages.* exclude (text_key),
    claims.* exclude (text_key) replace (
        opened(claims.object, '', text_key) as object,
        opened(claims.quote, '', text_key) as quote,
        opened(claims.entity, '', text_key) as entity,
        opened(claims.introduces, '', text_key) as introduces
    ),
    null::timestamptz as until
from format_1_claim_rows as claims
inner join format_1_messages as messages using (text_key)
