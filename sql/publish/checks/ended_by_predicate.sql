-- One row for each predicate of which the run ends a fact, with how many it had before.
with ended as (
    select
        predicate,
        count(*) filter (where change = 'DELETE') as ended,
        count(*) filter (where change = 'ADD') as added
    from checked_changes
    group by predicate
),

kept as (
    select
        predicate,
        count(*) as facts
    from checked_facts
    group by predicate
)

select
    ended.predicate,
    ended.ended,
    coalesce(kept.facts, 0) - ended.added + ended.ended as earlier
from ended
left join kept using (predicate)
where ended.ended > 0
order by ended.ended desc, ended.predicate asc
