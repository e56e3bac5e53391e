-- One row for each statement as it was made, by a `statements` source or by a message's claims.
-- `statement_key` tells a subject's rows apart. It changes with DuckDB's releases, so it is never stored.
-- materialized
with made as (
    select
        tenant,
        subject,
        entity,
        predicate,
        object,
        op,
        coalesce(confidence, 0.9) as confidence,
        until,
        false as is_change,
        occurred_at,
        source,
        event_id,
        episode,
        place,
        0 as claim_no,
        message_key,
        read_id,
        line
    from distinct_events
    where kind = 'statement'

    union all by name

    select
        claims.* exclude (extractor) replace (coalesce(claims.is_change, false) as is_change),
        messages.occurred_at,
        messages.source,
        messages.event_id,
        messages.episode,
        messages.place,
        messages.read_id,
        messages.line
    from distinct_events as messages
    inner join sources on messages.source = sources.source
    inner join claims
        on
            messages.tenant = claims.tenant
            and messages.subject = claims.subject
            and messages.message_key = claims.message_key
            and sources.extractor = claims.extractor
    where
        messages.kind = 'user'
        and claims.op != 'unquotable'
        and (sources.has_notes or claims.predicate != 'note' or claims.op != 'assert')
),

spelled_objects as (
    select
        made.*,
        coalesce(rules.is_case_sensitive, undeclared.is_case_sensitive) as is_case_sensitive,
        spelled(made.object, rules.aliases, rules.is_case_sensitive) as spelling
    from made
    left join rules on made.predicate = rules.predicate
    inner join rules as undeclared on undeclared.predicate = ''
)

select
    * exclude (is_case_sensitive),
    compared(spelling, is_case_sensitive) as value,
    hash(source, event_id, message_key, episode, occurred_at, claim_no, entity, predicate, object, op) as statement_key
from spelled_objects
where spelling is not null
