-- One row for each observation that may vote, in numbers. An excluded one is left out, or shows its stand-in.
-- skip if empty: vote_exclusions
-- then: from numbered_observations
with excluded as (
    select
        seen.ballot_no,
        seen.name_no,
        seen.value_no,
        case when count(exclusions.stand_in_no) = count(*) then min(exclusions.stand_in_no) end as stand_in_no
    from numbered_observations as seen
    inner join numbered_exclusions as exclusions on seen.ballot_no = exclusions.ballot_no
    where
        seen.value_no = coalesce(exclusions.value_no, seen.value_no)
        and (seen.occurred_at <= exclusions.cutoff or (seen.is_call and seen.episode_key = exclusions.episode_key))
    group by seen.ballot_no, seen.name_no, seen.value_no
)

select
    seen.* replace (
        coalesce(stand_ins.value_no, seen.value_no) as value_no,
        coalesce(stand_ins.spelling_no, seen.spelling_no) as spelling_no
    )
from numbered_observations as seen
left join excluded
    on seen.ballot_no = excluded.ballot_no and seen.name_no = excluded.name_no and seen.value_no = excluded.value_no
left join shown_spellings as stand_ins on excluded.stand_in_no = stand_ins.spelling_no
where excluded.ballot_no is null or excluded.stand_in_no is not null
