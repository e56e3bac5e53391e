-- One row for each of a published table's `candidates` that the erasure of a subject or of an episode removes, or
-- takes an episode's id from.
-- variables: secret
with matches as (
    select
        candidates.row_no,
        candidates.fact_id is null as is_message,
        coalesce(erased.episode_key = keyed_name(
            $secret, erased.tenant, erased.subject,
            coalesce(candidates.episode, candidates.last_episode_id)
        ), false) as names_episode,
        erased.episode_key is null
        or coalesce(list_contains(
            erased.text_keys, keyed_name(
                $secret, erased.tenant, erased.subject,
                coalesce(candidates.fact_id, published_name(candidates.episode, candidates.time, candidates.text))
            )
        ), false) as is_named
    from candidates
    inner join matching_erasures as erased using (tenant, subject)
    where erased.predicate is null
)

select
    row_no,
    bool_or(is_named or (is_message and names_episode)) as is_removed
from matches
where is_named or names_episode
group by row_no
