-- One row for each predicate or value of a subject whose votes are kept out up to a time. Without a `value`, all are.
select * from decided_votes
union all by name
select * exclude (request_key) from requested_votes
