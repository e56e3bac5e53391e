-- Each value's evidence just after each of its votes, with no window.
with keyed as (
    select
        hash(votes.subject_no, topics.predicate, votes.era::integer, votes.value_no) as value_key,
        votes.turn,
        votes.occurred_at
    from numbered_votes as votes
    inner join topics using (topic_no)
),

-- `ring` has a bit for each of the last ten turns, at its number modulo 10. Rotated, it is `recent_votes`.
rings as (
    select
        *,
        row_number() over by_value as vote_count,
        bit_or(1 << (9 - turn % 10)) over (by_value range 9 preceding) as ring
    from keyed
    window by_value as (partition by value_key order by turn)
)

select
    * exclude (ring),
    ((ring * 1025) >> (9 - turn % 10)) & 1023 as recent_votes
from rings
