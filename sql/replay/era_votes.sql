-- Each era's votes: those cast since its ballot opened, less those that a retraction has discarded.
-- A vote cast at the very time of a statement comes before it.
with discards as (
    select
        eras.subject_no,
        eras.topic_no,
        eras.era,
        retractions.value_no,
        max(retractions.occurred_at) as discarded_until
    from eras
    inner join numbered_statements as retractions
        on
            eras.subject_no = retractions.subject_no
            and eras.topic_no = retractions.topic_no
            and retractions.occurred_at between eras.opened_at and eras.started_at
    where retractions.is_retraction
    group by eras.subject_no, eras.topic_no, eras.era, retractions.value_no
)

select
    votes.*,
    coalesce(eras.era, 0) as era
from votes
left join eras on votes.subject_no = eras.subject_no and votes.topic_no = eras.topic_no
left join discards
    on
        eras.subject_no = discards.subject_no
        and eras.topic_no = discards.topic_no
        and eras.era = discards.era
        and votes.value_no = discards.value_no
where
    coalesce(votes.occurred_at > eras.opened_at, true)
    and coalesce(votes.occurred_at <= eras.ended_at, true)
    and coalesce(votes.occurred_at > discards.discarded_until, true)
