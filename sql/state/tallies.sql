select
    subjects.tenant,
    subjects.subject,
    topics.predicate,
    sealed_if(topics.is_sensitive, spellings.value, subjects.tenant, subjects.subject) as value,
    sealed_if(topics.is_sensitive, spellings.spelling, subjects.tenant, subjects.subject) as spelling,
    round_tallies.weight,
    round_tallies.turn,
    round_tallies.first_at,
    round_tallies.last_at,
    round_tallies.episode_id,
    round_tallies.ballot_votes >> least(round_tallies.turns_since, 10) as recent_votes
from round_tallies
inner join subjects using (subject_no)
inner join topics using (topic_no)
inner join spellings using (spelling_no)
where round_tallies.era = 0
