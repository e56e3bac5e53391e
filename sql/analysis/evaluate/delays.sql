-- One row for each change of habit and method, with how many episodes passed before it gave the new value: null if
-- the next change, or the end of the log, came first. A habit is five votes in a row for one value.
with streaks as (
    select
        scored_votes.ballot_no,
        predicate,
        scored_votes.value_no,
        min(scored_votes.turn) as turn
    from scored_votes
    inner join rules using (predicate)
    where not rules.is_many
    group by
        scored_votes.ballot_no, predicate, scored_votes.value_no, scored_votes.turn - scored_votes.vote_count
    having count(*) >= 5
),

new_habits as (
    select * from streaks
    qualify value_no != lag(value_no) over (partition by ballot_no, predicate order by turn)
),

changes as (
    select
        new_habits.*,
        cast_votes.day,
        lead(turn) over (partition by ballot_no, predicate order by turn) as next_turn,
        unnest(['factfold', 'last_value', 'most_common', 'running_score']) as method
    from new_habits
    inner join cast_votes using (ballot_no, predicate, turn)
),

given as (
    select
        answers.*,
        vote_days.votes_before
    from answers
    inner join vote_days using (ballot_no, predicate, day)
    where answers.is_given
)

select
    changes.predicate,
    changes.method,
    changes.day,
    case
        when coalesce(given.votes_before < changes.next_turn, true) then given.votes_before - changes.turn + 1
    end as episodes
from changes
asof left join given
    on
        changes.method = given.method
        and changes.ballot_no = given.ballot_no
        and changes.predicate = given.predicate
        and changes.value_no = given.value_no
        and changes.day <= given.day
-- A method that gave the new value all along had nothing to notice.
where changes.day is distinct from given.day
