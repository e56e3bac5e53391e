-- One row for each vote, by value and in order, with the turns that went elsewhere since its last one: null at its
-- first.
select
    ballot_no,
    predicate,
    value_no,
    turn,
    row_number() over by_value as vote_count,
    turn - lag(turn) over by_value - 1 as turns_missed,
    lead(turn) over by_value as next_turn
from cast_votes
window by_value as (partition by ballot_no, predicate, value_no order by turn)
order by ballot_no, predicate, value_no, turn
