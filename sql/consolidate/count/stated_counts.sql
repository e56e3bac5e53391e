-- One row for each fact that a statement upholds, with its evidence: the episodes since it became a fact, and
-- before that the statements that `min_statements` asked for.
-- skip if empty: numbered_statements
-- then: no rows (ballot_no bigint, value_no integer, expires_at timestamptz)
with retractions as (
    select
        ballot_no,
        value_no,
        max(occurred_at) as retracted_at
    from numbered_statements
    where is_discarding
    group by ballot_no, value_no
),

evidence as (
    select
        dated_votes.*,
        true as is_effective
    from dated_votes
    semi join stated_facts using (ballot_no)
    anti join retractions
        on
            dated_votes.ballot_no = retractions.ballot_no
            and dated_votes.value_no = retractions.value_no
            and dated_votes.occurred_at <= retractions.retracted_at
    union all by name
    select * exclude (is_change) from numbered_statements
    where not (is_retraction or is_discarded)
),

-- Counted from the newest episode back, so that a ballot with many stated values is still one pass.
episodes_since as (
    select
        ballot_no,
        max(occurred_at) as occurred_at,
        count(*) over (partition by ballot_no order by max(occurred_at) desc) as episodes
    from evidence
    group by ballot_no, episode_key
),

support as (
    select
        evidence.*,
        stated_facts.counted_from,
        stated_facts.strength,
        stated_facts.is_change,
        stated_facts.expires_at,
        count(*) over (partition by evidence.ballot_no, evidence.spelling_no) as uses
    from stated_facts
    inner join evidence using (ballot_no, value_no)
    where evidence.occurred_at >= stated_facts.counted_from or not evidence.is_effective
),

supported as (
    select
        ballot_no,
        value_no,
        counted_from,
        strength,
        is_change,
        expires_at,
        commonest(spelling_no, uses) as spelling_no,
        count(distinct episode_key) as evidence_count,
        count(distinct episode_key) filter (where occurred_at >= counted_from) as recent_count,
        min(occurred_at) as first_supported_at,
        max(occurred_at) as last_supported_at,
        arg_max(episode_id_of(episode_id, null, occurred_at), (occurred_at, episode_id)) as last_episode_id
    from support
    group by ballot_no, value_no, counted_from, strength, is_change, expires_at
)

select
    supported.* exclude (counted_from, recent_count),
    'stated' as basis,
    episodes_since.episodes + supported.evidence_count - supported.recent_count as total_count
from supported
asof inner join episodes_since
    on supported.ballot_no = episodes_since.ballot_no and supported.counted_from <= episodes_since.occurred_at
