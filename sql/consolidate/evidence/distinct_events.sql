-- One row for each event. In a source with an `episode_gap`, one without an episode joins that of the subject's
-- event before it, if that is near enough. Such an episode is named by the time of its first event.
-- skip if empty: sources where gap_microseconds is not null
-- then: from distinct_records
with gaps as (
    select
        source,
        gap_microseconds
    from sources
    where gap_microseconds is not null
),

marked as (
    select
        events.*,
        coalesce(epoch_us(events.occurred_at) - lag(epoch_us(events.occurred_at)) over (
            partition by events.kind, events.source, events.tenant, events.subject order by events.occurred_at
        ) > gaps.gap_microseconds, true) as is_start
    from distinct_records as events
    inner join gaps using (source)
    where events.episode is null
),

named as (
    select
        *,
        episode_id_of(null, null, max(case when is_start then occurred_at end) over (
            partition by kind, source, tenant, subject order by occurred_at
        )) as name
    from marked
)

select * exclude (is_start, name) replace (name as episode, episode_key_of(tenant, subject, name) as episode_key)
from named

union all

select *
from distinct_records
where episode is not null or source not in (select gaps.source from gaps)
