-- One row for each of the commonest values in a shared ballot that too few subjects have voted for. In the pooled
-- events, `place` numbers the subject.
-- variables: predicate, needed, entity
select
    concat_ws(': ', observations.entity, min(observations.spelling)) as object,
    count(distinct distinct_events.place) as subjects
from observations
inner join distinct_events using (episode)
where
    observations.predicate = $predicate
    and ($entity::varchar is null or compared(observations.entity, false) = compared($entity::varchar, false))
group by observations.entity, observations.value
having subjects < $needed
order by count(distinct episode) desc, object asc
limit 3
