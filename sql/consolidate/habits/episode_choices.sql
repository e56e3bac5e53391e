-- One row for each episode and ballot whose `vote` is not `last`, with the value that it votes for and the
-- observation at which it does: its first for `first`, and otherwise its last.
-- variables: secret
-- materialized
with by_value as (
    select
        ballot_no,
        episode_key,
        vote,
        min(spelling_no) as spelling_no,
        sum(amount) as amount,
        min(place) filter (where vote = 'first') as first_place,
        max(place) filter (where vote != 'first') as last_place
    from weighed_observations
    group by ballot_no, episode_key, vote, value_no
),

by_episode as (
    select
        ballot_no,
        case vote
            when 'first' then arg_min(spelling_no, first_place)
            when 'majority' then arg_max(spelling_no, (amount, last_place))
        end as spelling_no,
        case when vote in ('count', 'sum') then sum(amount) end as amount,
        coalesce(min(first_place), max(last_place)) as place
    from by_value
    group by ballot_no, episode_key, vote
),

texts as (
    select distinct
        spelling_no,
        value,
        spelling
    from weighed_readings
),

labelled as (
    select
        by_episode.*,
        rules.predicate,
        rules.is_case_sensitive,
        if(rules.bins is null, number_text(by_episode.amount), bin_of(by_episode.amount, rules.bins)) as label
    from by_episode
    inner join topics on topic_of(by_episode.ballot_no) = topics.topic_no
    inner join rules on topics.predicate = rules.predicate
),

-- A total is no observation, so `withheld_values` cannot name it.
erased as (
    select
        subjects.subject_no,
        matching_erasures.*
    from matching_erasures
    inner join subjects using (tenant, subject)
    where len(matching_erasures.value_keys) > 0
)

select
    labelled.ballot_no,
    labelled.place.moment,
    labelled.place.event_no,
    coalesce(texts.spelling, labelled.label) as spelling,
    coalesce(texts.value, compared(labelled.label, labelled.is_case_sensitive)) as value
from labelled
left join texts using (spelling_no)
anti join erased
    on
        subject_of(labelled.ballot_no) = erased.subject_no
        and labelled.predicate = erased.predicate
        and labelled.place.occurred_at <= erased.cutoff
        and is_erased_thing($secret, labelled.label, erased.tenant, erased.subject, erased.value_keys)
where coalesce(texts.spelling, labelled.label) is not null
