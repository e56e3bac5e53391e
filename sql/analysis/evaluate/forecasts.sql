-- One row for each fact that the fold reported at the start of a judged day, before decay, with how that day
-- voted.
-- materialized
select
    mornings.ballot_no,
    mornings.subject_no,
    mornings.predicate,
    mornings.day,
    reports.value_no,
    said.statement_no is null as is_voted,
    case when said.statement_no is null then reports.evidence_count end as evidence_count,
    case when said.statement_no is null then reports.total_count end as total_count,
    coalesce(said.confidence, reports.evidence_count / reports.total_count) as strength,
    whole_days(greatest(reports.last_voted_at, said.occurred_at), mornings.as_of) as days,
    reports.recent_votes::integer as recent_votes,
    is_contested(reports.recent_votes, reports.turns, topics.is_many) as is_contested,
    mornings.votes,
    coalesce(outcomes.agreed, 0) as agreed
from reports
inner join mornings on reports.ballot_no = mornings.ballot_no and reports.as_of = mornings.as_of
inner join topics on topic_of(reports.ballot_no) = topics.topic_no
left join numbered_statements as said on reports.statement_no = said.statement_no
left join outcomes
    on
        mornings.ballot_no = outcomes.ballot_no
        and mornings.day = outcomes.day
        and reports.value_no = outcomes.value_no
