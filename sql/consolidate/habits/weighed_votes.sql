-- One row for each vote on a predicate whose `vote` is not `last`. Episodes that end at one instant vote in the order
-- of their values.
-- skip if empty: rules where vote != 'last'
-- then: no rows (ballot_no bigint, moment integer, choice_no integer, event_no integer, spelling_no integer)
select
    choices.ballot_no,
    choices.moment,
    (row_number() over (
        partition by choices.ballot_no, choices.moment order by value, spelling, choices.event_no
    ))::integer as choice_no,
    choices.event_no,
    spellings.spelling_no
from episode_choices as choices
inner join spellings using (value, spelling)
