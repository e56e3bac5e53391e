-- One row for each time that an imported memory was said in words which a later export changed. The memory's id is
-- its `episode`.
-- skip if empty: round_events where kind = 'statement'
-- then: no rows (tenant varchar, subject varchar)
with memories as (
    select
        *,
        first_known_at('statement', event_id, occurred_at) as worded_at
    from owned_statements
    where predicate = 'note' and op = 'assert' and message_key is null and regexp_matches(event_id, '/(began|held)$')
),

latest as (
    select * from memories
    where episode is not null
    qualify worded_at = max(worded_at) over (partition by source, tenant, subject, episode)
)

select
    later.* exclude (worded_at) replace (
        earlier.object as object,
        greatest(earlier.occurred_at, later.worded_at) as occurred_at
    ),
    'reworded' as reason
from memories as earlier
inner join memories as later using (source, tenant, subject, episode)
-- Another memory may still have these words.
anti join latest
    on
        earlier.tenant = latest.tenant
        and earlier.subject = latest.subject
        and earlier.value = latest.value
        and earlier.episode != latest.episode
where later.worded_at > earlier.worded_at and later.value != earlier.value
qualify row_number() over (
    partition by earlier.tenant, earlier.subject, earlier.statement_key order by later.occurred_at, later.event_id
) = 1
