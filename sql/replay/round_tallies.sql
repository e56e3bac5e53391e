-- The entries summed by spelling. Those in a window stay apart, since they will leave it one by one.
select
    entries.subject_no,
    entries.topic_no,
    entries.era,
    entries.value_no,
    entries.spelling_no,
    sum(entries.weight)::bigint as weight,
    max(entries.turn) as turn,
    min(entries.first_at) as first_at,
    max(entries.last_at) as last_at,
    arg_max_null(entries.episode_id, entries.turn) as episode_id,
    bit_or(aged_votes(entries.recent_votes, ballots.turns - entries.turn)) as ballot_votes,
    any_value(ballots.turns) - max(entries.turn) as turns_since,
    any_value(ballots.total_count) as total_count
from entries
inner join ballots using (subject_no, topic_no, era)
group by
    entries.subject_no,
    entries.topic_no,
    entries.era,
    entries.value_no,
    entries.spelling_no,
    case when entries.turn > ballots.turns - ballots.window_size then entries.turn end
