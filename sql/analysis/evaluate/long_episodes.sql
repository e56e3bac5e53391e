-- One row for each episode that showed something for a ballot on more than one UTC day.
-- materialized
select
    ballot_of(topics.topic_no, subjects.subject_no) as ballot_no,
    observations.predicate,
    episode_key_of(observations.tenant, observations.subject, observations.episode) as episode_key,
    make_timestamp(epoch_us(min(observations.occurred_at)))::date as first_day,
    make_timestamp(epoch_us(max(observations.occurred_at)))::date as last_day
from observations
inner join subjects using (tenant, subject)
inner join spelled_topics as topics
    on observations.predicate = topics.predicate and observations.entity is not distinct from topics.entity
where observations.episode is not null
group by all
having first_day < last_day
