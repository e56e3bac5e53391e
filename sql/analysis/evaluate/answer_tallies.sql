-- One row for each method, day and twentieth of confidence, with the sums of its `answers`. The sums of several
-- shards add up.
with ranked as (
    select
        *,
        dense_rank() over (by_ballot order by day) as morning_no,
        -- A day's votes are covered once, however many facts a many-valued predicate has.
        row_number() over (by_ballot order by day asc, confidence desc)
        = rank() over (by_ballot order by day) as is_surest
    from answers
    where confidence is not null
    window by_ballot as (partition by method, ballot_no, predicate, is_given)
),

marked as (
    select
        *,
        morning_no - 1 != coalesce(lag(morning_no) over (
            partition by method, ballot_no, predicate, is_given, value_no order by day
        ), 0) as is_flip
    from ranked
)

select
    predicate,
    method,
    day,
    least(floor(confidence * 20), 19)::integer as twentieth,
    sum(votes)::bigint as predictions,
    sum(agreed)::bigint as hits,
    sum(votes * confidence) as expected_hits,
    sum(agreed * (1 - confidence) ** 2 + (votes - agreed) * confidence ** 2) as squared_error,
    sum(votes * is_given::integer)::bigint as given,
    sum(agreed * is_given::integer)::bigint as given_hits,
    sum(votes * (is_given and is_surest)::integer)::bigint as covered,
    count(*) filter (where is_given and is_flip) as flips
from marked
group by predicate, method, day, twentieth
