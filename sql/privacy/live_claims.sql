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

uses as (
    select
        old_claims.text_key,
        old_claims.extractor,
        old_claims.claim_no,
        messages.has_text,
        coalesce(bool_or(old_claims.predicate = barred.predicate), false) as is_erased,
        bool_or(old_claims.entity is not null) as is_about_thing,
        bool_or(case
            when len(barred.thing_keys) > 0
                then is_erased_thing(
                    opened_if(
                        not getvariable('is_plain'),
                        coalesce(old_claims.entity, old_claims.introduces), '', old_claims.text_key
                    ),
                    barred.tenant, barred.subject, barred.thing_keys
                )
            else false
        end) as names_erased_thing
    from old_claims
    inner join messages using (text_key)
    left join barred
        on
            messages.tenant = barred.tenant
            and messages.subject = barred.subject
            and messages.occurred_at <= barred.cutoff
    group by
        old_claims.text_key,
        old_claims.extractor,
        old_claims.claim_no,
        messages.tenant,
        messages.subject,
        messages.occurred_at,
        messages.has_text
),

rights as (
    select
        text_key,
        extractor,
        claim_no,
        bool_or(has_text) as has_text,
        bool_and(names_erased_thing) as names_erased_thing
    from uses
    where not (is_erased or (is_about_thing and names_erased_thing))
    group by text_key, extractor, claim_no
)

select
    old_claims.* replace (
        case when rights.has_text then old_claims.quote end as quote,
        case when not rights.names_erased_thing then old_claims.introduces end as introduces
    )
from old_claims
inner join rights using (text_key, extractor, claim_no)
