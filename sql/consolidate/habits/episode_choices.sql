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

labelled as (
    select
        by_episode.*,
        rules.predicate,
        topics.entity,
        rules.is_case_sensitive,
        if(rules.bins is null, number_text(by_episode.amount), bin_of(by_episode.amount, rules.bins)) as label
    from by_episode
    inner join topics on topic_of(by_episode.ballot_no) = topics.topic_no
    inner join rules on topics.predicate = rules.predicate
),

-- A total is no observation, so `exclusions` cannot name it.
erased as (
    select
        labelled.ballot_no,
        labelled.label,
        max(erased_values.cutoff) as cutoff,
        min(erased_values.stand_in) as stand_in
    from labelled
    inner join subjects on subject_of(labelled.ballot_no) = subjects.subject_no
    inner join erased_values using (tenant, subject, predicate)
    where
        erased_values.since is null
        and list_contains(
            match_keys_of($secret, tenant, subject, predicate, labelled.entity, labelled.label), erased_values.match_key
        )
        and coalesce(erased_values.entity_key = name_key_of($secret, tenant, subject, labelled.entity), true)
    group by labelled.ballot_no, labelled.label
)

select
    labelled.ballot_no,
    labelled.place.moment,
    labelled.place.event_no,
    coalesce(texts.spelling, erased.stand_in, labelled.label) as spelling,
    coalesce(texts.value, erased.stand_in, compared(labelled.label, labelled.is_case_sensitive)) as value
from labelled
left join shown_spellings as texts using (spelling_no)
left join erased
    on
        labelled.ballot_no = erased.ballot_no
        and labelled.label = erased.label
        and labelled.place.occurred_at <= erased.cutoff
where coalesce(texts.spelling, labelled.label) is not null and (erased.label is null or erased.stand_in is not null)
