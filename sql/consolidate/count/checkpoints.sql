-- One row for each time at which the fold must give a ballot's facts. Only a backtest asks for any.
select
    null::bigint as ballot_no,
    null::timestamptz as as_of
where false
