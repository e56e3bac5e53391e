-- The `old_claims` that some message in this shard still has a right to. A quote goes with its message's text.
with messages as (
    select
        text_key,
        tenant,
        subject,
        occurred_at,
        text is not null as has_text
    from events
    where kind = 'user'
),

rights as (
    select
        old_claims.text_key,
        old_claims.extractor,
        old_claims.claim_no,
        bool_or(messages.has_text) as has_text
    from old_claims
    inner join messages using (text_key)
    anti join barred
        on
            messages.tenant = barred.tenant
            and messages.subject = barred.subject
            and old_claims.predicate = barred.predicate
            and messages.occurred_at <= barred.cutoff
    group by old_claims.text_key, old_claims.extractor, old_claims.claim_no
)

select old_claims.* replace (case when rights.has_text then old_claims.quote end as quote)
from old_claims
inner join rights using (text_key, extractor, claim_no)
