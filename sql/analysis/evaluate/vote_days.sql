-- One row for each day on which a ballot had votes. An episode that is open at a day's start has a provisional vote
-- in the real table, which the backtest does not hold, so that day is not judged.
-- materialized
with days as (
    select
        ballot_no,
        predicate,
        day,
        count(distinct turn) as votes
    from cast_votes
    group by ballot_no, predicate, day
),

open_until as (
    select distinct
        ballot_no,
        predicate,
        first_day,
        max(last_day) over (partition by ballot_no, predicate order by first_day) as last_day
    from long_episodes
)

select
    days.*,
    (sum(days.votes) over (partition by days.ballot_no, days.predicate order by days.day))::bigint
    - days.votes as votes_before,
    coalesce(open_until.last_day < days.day, true) as is_judged
from days
asof left join open_until
    on
        days.ballot_no = open_until.ballot_no
        and days.predicate = open_until.predicate
        and days.day > open_until.first_day
