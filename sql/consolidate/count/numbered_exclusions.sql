-- One row for each of `vote_exclusions` and ballot that it concerns, in numbers.
-- materialized
select distinct
    ballot_of(topics.topic_no, subjects.subject_no) as ballot_no,
    excluded.value_no,
    exclusions.cutoff,
    episode_key_of(exclusions.tenant, exclusions.subject, exclusions.episode) as episode_key,
    stand_ins.spelling_no as stand_in_no
from vote_exclusions as exclusions
inner join subjects on exclusions.tenant = subjects.tenant and exclusions.subject = subjects.subject
inner join topics on exclusions.predicate = topics.predicate
left join shown_spellings as excluded on exclusions.value = excluded.value
left join shown_spellings as stand_ins on exclusions.stand_in = stand_ins.spelling
where
    (exclusions.value is null or excluded.value_no is not null)
    and (exclusions.context is null or exclusions.context = compared(topics.entity, false))
