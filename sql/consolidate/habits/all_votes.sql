-- One row for each vote, under any `vote`. Episodes that end at one instant vote in the order of their values.
select * from plain_votes

union all by name

select
    choices.ballot_no,
    choices.moment,
    (row_number() over (
        partition by choices.ballot_no, choices.moment order by spellings.spelling_no, choices.event_no
    ))::integer as choice_no,
    choices.event_no,
    spellings.spelling_no
from episode_choices as choices
inner join spellings using (value, spelling)
