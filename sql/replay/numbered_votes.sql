-- Votes with their turn: the episode's place in its ballot, counted on from the carried tallies.
with carried_turns as (
    select
        subject_no,
        topic_no,
        max(turn) as turns
    from carried_entries
    group by subject_no, topic_no
),

ranked as (
    select
        * exclude (place, choice_no),
        dense_rank() over (
            partition by subject_no, topic_no, era
            order by occurred_at, event_id, place, choice_no, episode, episode_key
        ) as turn
    from era_votes
)

select
    ranked.* exclude (turn, event_id, episode),
    coalesce(ranked.episode, ranked.event_id) as episode_id,
    (ranked.turn + coalesce(carried_turns.turns, 0))::integer as turn
from ranked
left join carried_turns using (subject_no, topic_no)
