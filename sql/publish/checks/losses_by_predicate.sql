-- One row for each predicate of the last version: how many facts it had and the run ends, and how many of them were
-- active and the run's evidence takes out of `active`. A fact that goes stale by decay alone is no loss.
with earlier as (
    select
        predicate,
        count(*) as facts,
        count(*) filter (where status = 'active') as active
    from earlier_facts
    group by predicate
),

lost as (
    select
        predicate,
        count(*) filter (where change = 'DELETE') as ended,
        count(*) filter (
            where
            previous_status = 'active'
            and (
                change = 'DELETE'
                or status = 'contested'
                or (
                    status = 'stale'
                    and evidence_count * previous_total_count < previous_evidence_count * total_count
                )
            )
        ) as deactivated
    from checked_changes
    group by predicate
)

select
    earlier.*,
    coalesce(lost.ended, 0) as ended,
    coalesce(lost.deactivated, 0) as deactivated
from earlier
left join lost using (predicate)
order by ended desc, deactivated desc, predicate asc
