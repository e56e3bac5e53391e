-- The evidence of each fact that a statement upholds: the episodes since it became a fact, and before that
-- the statements that `min_statements` asked for.
with stated as (
    select
        held.subject_no,
        held.topic_no,
        held.value_no,
        held.valid_from,
        arg_max(said.confidence, said.statement_no) as strength
    from merged_intervals as held
    inner join stated_intervals as said using (subject_no, topic_no, value_no)
    where held.valid_to is null and said.valid_to is null
    group by held.subject_no, held.topic_no, held.value_no, held.valid_from
),

retractions as (
    select * from numbered_statements
    where is_retraction
),

stated_votes as (
    select distinct numbered_votes.* exclude (era, turn)
    from numbered_votes
    semi join stated using (subject_no, topic_no)
    anti join retractions
        on
            numbered_votes.subject_no = retractions.subject_no
            and numbered_votes.topic_no = retractions.topic_no
            and numbered_votes.value_no = retractions.value_no
            and numbered_votes.occurred_at <= retractions.occurred_at
),

evidence as (
    select
        *,
        true as is_effective
    from stated_votes
    union all by name
    select * from numbered_statements
    where retracted_at is null
),

-- Counted from the newest episode back, so that a ballot with many stated values is still one pass.
episodes_since as (
    select
        subject_no,
        topic_no,
        max(occurred_at) as occurred_at,
        count(*) over (partition by subject_no, topic_no order by max(occurred_at) desc) as episodes
    from evidence
    group by subject_no, topic_no, episode_key
),

support as (
    select
        evidence.*,
        stated.valid_from,
        stated.strength,
        count(*) over (
            partition by evidence.subject_no, evidence.topic_no, evidence.value_no, evidence.spelling_no
        ) as uses
    from stated
    inner join evidence using (subject_no, topic_no, value_no)
    where evidence.occurred_at >= stated.valid_from or not evidence.is_effective
),

supported as (
    select
        subject_no,
        topic_no,
        value_no,
        valid_from,
        strength,
        commonest(spelling_no, uses) as spelling_no,
        count(distinct episode_key) as evidence_count,
        count(distinct episode_key) filter (where occurred_at >= valid_from) as recent_count,
        min(occurred_at) as first_supported_at,
        max(occurred_at) as last_supported_at,
        arg_max(episode_id_of(episode_id, null, occurred_at), (occurred_at, episode_id)) as last_episode_id
    from support
    group by subject_no, topic_no, value_no, valid_from, strength
)

select
    supported.* exclude (valid_from, recent_count),
    episodes_since.episodes + supported.evidence_count - supported.recent_count as total_count
from supported
asof inner join episodes_since
    on
        supported.subject_no = episodes_since.subject_no
        and supported.topic_no = episodes_since.topic_no
        and supported.valid_from <= episodes_since.occurred_at
