-- One row for each episode, field and context, with its commonest value. The context '' is that of no `per`.
-- variables: context_paths
-- materialized
with pairs as (
    select
        *,
        '' as per,
        '' as context
    from sampled_cells
    union all
    select
        shown.*,
        other.path as per,
        other.value as context
    from sampled_cells as shown
    inner join sampled_cells as other on shown.record_no = other.record_no and shown.path != other.path
    where list_contains($context_paths::varchar[], other.path)
),

by_value as (
    select
        path,
        per,
        context,
        subject,
        episode,
        value,
        count(*) as uses,
        max(occurred_at) as occurred_at
    from pairs
    group by all
)

select
    path,
    per,
    context,
    subject,
    episode,
    arg_max(value, (uses, occurred_at, value)) as value,
    max(occurred_at) as occurred_at,
    count(*) > 1 as is_mixed
from by_value
group by path, per, context, subject, episode
