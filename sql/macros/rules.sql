-- The arithmetic of voting and decay.

-- The last turn of its ballot at which a value is still a fact, if it gets no further vote. It has
-- `vote_count` votes, and `oldest_needed` is the turn of the oldest one that a full window must include.
-- Support is in billionths, so that 7 of 10 is exactly 0.70.
create or replace temp macro holds_until(
    vote_count, oldest_needed, support_billionths, min_episodes, window_size
) as
case
    when vote_count < min_episodes then 0
    when window_size is null or vote_count * 1000000000 < support_billionths * window_size
        then vote_count * 1000000000 // support_billionths
    else coalesce(oldest_needed + window_size - 1, 0)
end;

create or replace temp macro votes_needed(ballot_size, support_billionths, min_episodes) as
greatest(min_episodes, (ballot_size * support_billionths + 999999999) // 1000000000);

-- `recent_votes` has a bit for each of a ballot's last ten turns, the newest lowest: set where the turn
-- went to the value. This moves the bits `turns` further into the past.
create or replace temp macro aged_votes(recent_votes, turns) as
case when turns < 10 then ((recent_votes << turns) & 1023)::integer else 0 end;

create or replace temp macro is_contested(recent_votes, ballot_size, is_many) as
not is_many and ballot_size >= 3 and recent_votes & 7 = 0;

create or replace temp macro whole_days(since, as_of) as
(epoch_us(as_of) - epoch_us(since)) // 86400000000;

create or replace temp macro decayed(strength, decay_rate, days) as
strength * exp(-decay_rate * days);

create or replace temp macro fact_status(is_contested, confidence, review_below) as
case
    when is_contested then 'contested'
    when confidence < review_below then 'stale'
    else 'active'
end;

-- The rule named '' serves every predicate that has none of its own.
create or replace temp macro rule_name(name) as
case when list_contains(getvariable('declared'), name) then name else '' end;

-- The commonest spelling, and the smallest in a tie.
create or replace temp macro commonest(spelling_no, uses) as
arg_max(spelling_no, uses::bigint * 4294967296 - spelling_no);
