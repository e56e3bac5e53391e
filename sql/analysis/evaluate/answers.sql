-- One row for each value that the table, or a simpler rule, gave at the start of a judged day.
-- materialized
select * from table_answers
where confidence is not null
union all by name
select * from alternative_answers
