-- One row for each fact of `shared_in_version` that the pooled votes do not bear out by that version's time.
-- variables: has_same_rules, published_as_of
select distinct fact_id
from shared_in_version as published
left join shared_support as support using (fact_id)
where
    published.min_subjects > 0
    and (
        support.joined_at[published.min_subjects] <= $published_as_of
        and (support.first_held_at <= $published_as_of or not $has_same_rules)
    ) is not true
order by fact_id
