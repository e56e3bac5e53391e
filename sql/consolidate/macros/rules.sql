-- The arithmetic of voting and decay.

-- Support is in billionths, so that 7 of 10 is exactly 0.70.
create or replace temp macro votes_needed(ballot_size, support_billionths, min_episodes) as
greatest(min_episodes, (ballot_size * support_billionths + 999999999) // 1000000000);

-- `recent_votes` has a bit for each of a ballot's last ten turns, the newest lowest: set where the turn
-- went to the value.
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

-- The commonest spelling, and the smallest in a tie.
create or replace temp macro commonest(spelling_no, uses) as
arg_max(spelling_no, uses::bigint * 4294967296 - spelling_no);

-- Sorts ids as text, but a counter at the end as a number: e9 before e10. Digits at the end of a word that has others,
-- as a hash does, are no counter. `consolidate/ordering.py` sorts events in the same way.
create or replace temp macro id_order(id) as
list_transform(
    [regexp_extract(id, '(?s)^((?:.*[^[:alnum:]])?[[:alpha:]]*)0*(\d+)$', ['head', 'counter'])],
    lambda part: if(
        part.counter = '', id, part.head || lpad(length(part.counter)::varchar, 4, '0') || part.counter || ' ' || id
    )
)[1];
