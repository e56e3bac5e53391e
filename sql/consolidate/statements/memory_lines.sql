-- One row for each value that injected memory gave an episode, and whether the user also said it there.
-- materialized
with given_lines as (
    select distinct
        tenant,
        subject,
        episode,
        message_key,
        predicate,
        entity,
        object
    from distinct_events
    where kind = 'memory'
),

lines as (
    select * from given_lines
    union
    -- The user's own words give each value of a call that they mention.
    select given_lines.* replace (observations.predicate as predicate, observations.spelling as object)
    from given_lines
    inner join observations using (tenant, subject, episode)
    where
        given_lines.predicate in ('quotation', 'note')
        and observations.kind = 'call'
        and mentions(given_lines.object, observations.spelling)
),

wordings as (
    select
        lines.*,
        rules.counts_memory_uses,
        compared(
            spelled(lines.object, rules.aliases, rules.is_case_sensitive), rules.is_case_sensitive
        ) as value,
        unnest(wordings_of(lines.object, rules.aliases, rules.is_case_sensitive)) as wording
    from lines
    inner join rules on lines.predicate = rules.predicate
    where rules.path is not null
)

select
    wordings.tenant,
    wordings.subject,
    wordings.episode,
    wordings.message_key,
    wordings.predicate,
    compared(wordings.entity, false) as context,
    wordings.value,
    wordings.counts_memory_uses,
    bool_or(mentions(said.text, wordings.wording)) as was_said
from wordings
left join distinct_events as said
    on
        wordings.tenant = said.tenant
        and wordings.subject = said.subject
        and wordings.episode = said.episode
        and said.kind = 'user'
group by all
