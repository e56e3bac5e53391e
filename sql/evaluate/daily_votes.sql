select
    predicate,
    day,
    sum(vote_days.votes * is_judged::integer)::bigint as votes,
    sum(vote_days.votes * (not is_judged)::integer)::bigint as unjudged_votes
from vote_days
group by predicate, day
