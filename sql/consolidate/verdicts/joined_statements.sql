-- One row for each of `made_statements`. One that only says an earlier one again in other words takes its spelling
-- and value, so that both are evidence of one fact. Its `object` and `quote` stay its own.
-- skip if empty: applied_verdicts
-- then: from made_statements
select
    made.* replace (
        coalesce(first_wordings.spelling, made.spelling) as spelling,
        coalesce(first_wordings.value, made.value) as value
    )
from made_statements as made
left join first_wordings using (tenant, subject, statement_key)
