-- One row for each predicate and day, with how many of its votes are judged, and how many are not.
select
    predicate,
    day,
    sum(votes * is_judged::integer)::bigint as votes,
    sum(votes * (not is_judged)::integer)::bigint as unjudged_votes
from vote_days
group by predicate, day
