-- One row for each fact that held at the start of a judged day, before decay, with how that day
-- voted.
-- materialized
select
    mornings.ballot_no,
    mornings.subject_no,
    mornings.predicate,
    mornings.day,
    standings.value_no,
    said.statement_no is null as is_voted,
    case when said.statement_no is null then standings.evidence_count end as evidence_count,
    case when said.statement_no is null then standings.total_count end as total_count,
    coalesce(said.confidence, standings.evidence_count / standings.total_count) as strength,
    whole_days(greatest(standings.last_voted_at, said.occurred_at), mornings.as_of) as days,
    standings.recent_votes::integer as recent_votes,
    is_contested(standings.recent_votes, standings.turns, topics.is_many) as is_contested,
    mornings.votes,
    coalesce(outcomes.agreed, 0) as agreed
from standings
inner join mornings on standings.ballot_no = mornings.ballot_no and standings.as_of = mornings.as_of
inner join topics on topic_of(standings.ballot_no) = topics.topic_no
left join numbered_statements as said on standings.statement_no = said.statement_no
left join outcomes
    on
        mornings.ballot_no = outcomes.ballot_no
        and mornings.day = outcomes.day
        and standings.value_no = outcomes.value_no
anti join spellings as erased on standings.value_no = erased.value_no and is_stand_in(erased.value)
