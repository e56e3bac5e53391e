-- Which of a published table's `candidates` the `barred` erasures remove, or take an episode's id from.
with matches as (
    select
        candidates.row_no,
        candidates.fact_id is null as is_message,
        coalesce(barred.episode_key = keyed_name(
            getvariable('secret'), barred.tenant, barred.subject,
            coalesce(candidates.episode, candidates.last_episode_id)
        ), false) as names_episode,
        (barred.predicate is null and barred.episode_key is null)
        or coalesce(candidates.predicate = barred.predicate, false)
        or is_erased_thing(candidates.entity, barred.tenant, barred.subject, barred.thing_keys)
        or list_contains(barred.text_keys, keyed_name(
            getvariable('secret'), barred.tenant, barred.subject, coalesce(candidates.text, candidates.fact_id)
        )) as is_named
    from candidates
    inner join barred using (tenant, subject)
)

select
    row_no,
    bool_or(is_named or (is_message and names_episode)) as is_removed
from matches
where is_named or names_episode
group by row_no
